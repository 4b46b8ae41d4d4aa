// The API's answers as the editor reads them. The contracts in protos/ describe each field.

interface Standing {
  sent_id: string;
  state: string;
  flagged: boolean;
  skipped: boolean;
  twice: boolean;
  holders: string[];
  revision: number;
  text: string;
  stint: string;
}

interface Revision {
  number: number;
  kind: string;
  accepted: boolean;
  annotator: string;
  created_at: string;
  conllu: string;
  pinned: string | null;
}

interface Neighbour {
  sent_id: string;
  text: string;
}

interface Opened {
  standing: Standing;
  conllu: string;
  shown: string;
  pinned: string[];
  status: string;
  round: number;
  model_may_help: boolean;
  before: Neighbour[];
  after: Neighbour[];
  notes: { author: string; text: string; created_at: string }[];
  conflict: Revision | null;
  saved_by: string;
  readings: Revision[];
  successors: string[];
  seconds: number;
}

interface Choice {
  value: string;
  probability: number;
}

interface Advice {
  by_model: boolean;
  words: { gloss: string; cells: Record<string, { value: string; options: Choice[] }> }[];
}

interface Precedent {
  cells: Record<string, string>;
  times: number;
  sent_id: string;
}

interface Check {
  findings: { word: string; column: string; message: string; test: string; blocks: boolean }[];
  precedents: { phrase: string; in_phrase: Precedent[]; of_word: Precedent[]; differs: string[] }[];
}

type Labels = Record<"upos" | "xpos" | "feats" | "deprel", string[]> & Record<string, string[]>;

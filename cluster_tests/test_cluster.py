"""One installation's life, from `helm install` to `helm uninstall`. The tests run in this order."""

import io
import json
import math
import os
import secrets

import grpc
import httpx
import pytest
import yaml
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from needs import ROOT

from .cluster import CHART, POOL, REGISTRY, TAG, eventually, is_ready, run
from .prometheus import watching


def written(export, *arguments):
    export(*arguments, out := io.BytesIO())
    return out.getvalue()


def uids(objects):
    return {each["metadata"]["uid"] for each in objects}


def test_helm_test_passes(emenda):
    eventually(lambda: sum(map(is_ready, emenda.pods("inference"))) == 2)
    assert "Corpora: 0. Models: 0." in emenda.helm("test", "emenda", "--logs")


def test_only_the_probes_port_speaks_plain_text(emenda):
    def health(port):
        with emenda.forward("corpus", port) as address, grpc.insecure_channel(address) as channel:
            return HealthStub(channel).Check(HealthCheckRequest(), timeout=30).status

    assert health(50052) == HealthCheckResponse.SERVING
    with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
        health(50051)


def test_each_of_nine_rounds_trains_in_a_job_on_the_gpu_node(emenda, node, rounds):
    assert [view["state"] for view in rounds] == ["done"] * 9
    assert rounds[-1]["words"] == 14516
    assert rounds[-1]["scores"]["LAS"]["f1"] > rounds[0]["scores"]["LAS"]["f1"]
    assert len(emenda.jobs("marseille")) == 9
    eventually(lambda: all(job["status"].get("succeeded") for job in emenda.jobs("marseille")))
    pods = emenda.pods("training-job")
    assert [pod["status"]["phase"] for pod in pods] == ["Succeeded"] * 9
    for pod in pods:
        assert pod["spec"]["nodeName"] == node
        assert pod["spec"]["nodeSelector"] == {POOL: "gpu"}
        assert pod["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] == "1"


def test_by_default_only_training_jobs_tolerate_the_gpu_taint():
    pool = ("--set", "gpuPool.nodeSelector.pool=gpu")
    objects = yaml.safe_load_all(run("helm", "template", "emenda", CHART, *pool))
    tolerant = [each["metadata"]["name"] for each in objects if "tolerations" in str(each)]
    assert tolerant == ["emenda-train"]


def test_the_nightly_job_scores_all_nine_models_again(emenda, door, rounds):
    before = {model["name"]: model["evaluation"] for model in door.models()}
    emenda.trigger("reevaluation")
    after = {model["name"]: model["evaluation"] for model in door.models()}
    assert list(after) == [view["model"] for view in rounds]
    for view in rounds:
        assert after[view["model"]]["created_at"] > before[view["model"]]["created_at"]
        assert after[view["model"]]["scores"] == view["scores"]


def test_the_slim_images_make_the_report(door, rounds):
    report = written(door.analyses.report, "marseille").decode()
    assert "64 sequences give 286 paired decisions" in report and "data:image/svg+xml" in report


def test_prometheus_has_the_nine_scores_and_correction_rates(promql, rounds):
    def by_round(query):
        return {int(labels["round"]): value for labels, value in promql(query)}

    las = 'emenda_accuracy{corpus="marseille", metric="LAS"}'
    rates = 'emenda_correction_rate{corpus="marseille", column="head_or_relation"}'
    eventually(lambda: len(by_round(las)) == 9)
    assert by_round(las) == {view["number"]: view["scores"]["LAS"]["f1"] for view in rounds}
    assert by_round(rates) == {view["number"]: view["correction_rate"] for view in rounds}


def test_calls_are_spread_over_the_inference_replicas(promql, rounds):
    calls = promql('sum by (pod) (emenda_rpc_requests_total{service="inference"})')
    assert len(calls) == 2
    assert min(count for _, count in calls) >= len(rounds)


def test_every_dashboard_query_returns_data(emenda, promql, backed_up):
    eventually(lambda: promql('emenda_chore_success_timestamp_seconds{chore="backup"}'))
    held = json.loads(emenda.kubectl("get", "configmap/emenda-dashboard", "--output", "json"))
    dashboard = json.loads(held["data"]["emenda.json"])
    variables = {"$__rate_interval": "5m"}

    def ask(query):
        for name, value in variables.items():
            query = query.replace(name, value)
        return promql(query)

    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            series, label = variable["query"].removeprefix("label_values(")[:-1].rsplit(", ", 1)
            variables[f"${variable['name']}"] = ask(series)[0][0][label]
    queries = [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
    assert len(queries) > 10
    for query in queries:
        assert any(math.isfinite(value) for _, value in ask(query)), query


def test_a_sound_installation_raises_no_alert(promql, backed_up):
    assert promql("count(count by (pod) (up == 1))")[0][1] == 8
    assert promql("ALERTS") == []


def test_a_backup_restores_into_an_empty_installation_made_by_kustomize(
    emenda, door, backed_up, empty_namespace, tmp_path
):
    new = empty_namespace
    new.create_secret("emenda", {key: secrets.token_hex(10) for key in emenda.secret()})
    (tmp_path / "kustomization.yaml").write_text(json.dumps(overlay(new.namespace, tmp_path)))
    new.kubectl("apply", "--kustomize", tmp_path)
    new.settle()
    with new.door() as restored, emenda.forward("minio", 9000) as store:
        assert restored.corpora() == []
        restored.command(
            *("restore", "latest", "--from-store"),
            EMENDA_BACKUP_URL=f"http://{store}",
            EMENDA_BACKUP_ACCESS_KEY=emenda.secret()["s3-access-key"],
            EMENDA_BACKUP_SECRET_KEY=emenda.secret()["s3-secret-key"],
        )
        exports = [("export", "marseille"), ("export_lexicon", "marseille")]
        exports += [("export_model", f"marseille@{number}") for number in range(1, 10)]
        for export, name in exports:
            original = written(getattr(door, export), name)
            assert original
            assert written(getattr(restored, export), name) == original
        assert restored.rounds("marseille") == door.rounds("marseille")
        assert restored.models() == door.models()
        # The overlay's registry reaches training Jobs too, and without a pool they use the CPU.
        restored.configure("marseille", {"training": {"epochs": 1}})
        assert restored.train("marseille")["evaluation"]["scores"]["LAS"]["f1"] > 0
    (pod,) = new.pods("training-job")
    assert "nvidia.com/gpu" not in pod["spec"]["containers"][0]["resources"]["limits"]


def overlay(namespace, folder):
    """What a user of `deploy/k8s` writes: their namespace and registry, and here the one node."""
    manifests = ROOT / "deploy" / "k8s"
    values = yaml.safe_load((CHART / "values.yaml").read_text())
    version = yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"]
    images = [
        {
            "name": f"emenda:{version}-{flavour}",
            "newName": f"{REGISTRY}/emenda".lstrip("/"),
            "newTag": f"{TAG or version}-{flavour}",
        }
        for flavour in ("slim", "cpu")
    ]
    for image in (values[store]["image"] for store in ("postgresql", "minio") if REGISTRY):
        name = "{registry}/{repository}".format_map(image)
        images.append({"name": name, "newName": f"{REGISTRY}/{image['repository']}"})
    changes = {
        "tolerations": [{"operator": "Exists"}],
        "containers/0/resources/requests/cpu": "10m",
    }
    specs = {"Deployment|StatefulSet": "/spec", "CronJob": "/spec/jobTemplate/spec"}
    patches = [
        {
            "target": {"kind": kind},
            "patch": json.dumps(
                [
                    {"op": "add", "path": f"{spec}/template/spec/{path}", "value": value}
                    for path, value in changes.items()
                ]
            ),
        }
        for kind, spec in specs.items()
    ]
    resources = [os.path.relpath(manifests, folder.resolve())]
    return {"namespace": namespace, "resources": resources, "images": images, "patches": patches}


def test_a_round_loses_nothing_to_an_upgrade_and_to_deleted_pods(emenda, marseille):
    batch = marseille / "batches" / "s1.conllu"
    answers = [f"{sentence}\n\n" for sentence in batch.read_text().strip().split("\n\n")]
    half = len(answers) // 2
    with emenda.door() as door:
        door.import_files("letters", [("s1", batch.read_bytes())])
        door.import_files("letters", [marseille / "batches" / "s2.conllu"])
        door.configure("letters", {"training": {"epochs": 1, "min_steps": 400}})
        door.start_round("letters", file="s1")
        door.submit_files("letters", [("first", "".join(answers[:half]).encode())])
        half_done = written(door.export_batch, "letters")

    secret, pods = emenda.secret(), uids(emenda.get("pods", "!job-name,pod-template-hash"))
    emenda.deploy("upgrade", "--set-string", "podLabels.upgraded=yes")
    assert not pods & uids(emenda.get("pods"))
    assert emenda.secret() == secret

    with emenda.door() as door:
        assert written(door.export_batch, "letters") == half_done
        assert door.round("letters")["corrected"]["sentences"] == half
        door.submit_files("letters", [("second", "".join(answers[half:]).encode())])
        door.finish_round("letters", wait=False)
        run = eventually(lambda: checkpointed(door.round("letters")["training"]))
        assert 0 < run["step"] < run["steps"]
        doomed = "app.kubernetes.io/component in (controller, training, training-job)"
        emenda.kubectl("delete", "pods", "--selector", doomed, "--now", "--wait=false")

        assert door.wait("letters")["corrected"]["sentences"] == len(answers)
        run = door.training("letters")
        assert (run["state"], run["attempt"]) == ("done", 2)
        assert '"resumed": true' in run["log"]
        assert "afresh" not in run["log"]
        assert len(emenda.jobs("letters")) == 2
        assert door.command("corpus", "export", "letters", "--only", "corrected") == "".join(
            answers
        )


def checkpointed(run):
    return run if run and run["step"] and "checkpoint kept" in run["log"] else None


def test_the_rest_of_a_corpus_is_annotated(door):
    assert door.annotate("letters")["model"] == "letters@1"
    lines = written(door.export_with_predictions, "letters").decode().splitlines()
    assert written(door.export, "letters").count(b"# sent_id") == sum(
        line.startswith("# sent_id") for line in lines
    )
    assert all(line.split("\t")[6].isdigit() for line in lines if line.split("\t")[0].isdigit())


def test_whatever_holds_a_training_up_reaches_the_user(emenda, door, marseille, node):
    def told(corpus, words):
        eventually(lambda: words in door.round(corpus)["cause"])

    def change_template(path, value):
        patch = [{"op": "add", "path": f"/spec/jobTemplate/spec/{path}", "value": value}]
        template = "cronjob/emenda-train-compact"
        emenda.kubectl("patch", template, "--type=json", "--patch", json.dumps(patch))

    def finish_a_round(corpus):
        batch = ("s1", (marseille / "batches" / "s1.conllu").read_bytes())
        door.import_files(corpus, [batch])
        door.configure(corpus, {"training": {"min_steps": 100_000}})
        door.start_round(corpus, file="s1")
        door.submit_files(corpus, [batch])
        door.finish_round(corpus, wait=False)

    image = emenda.pods("inference")[0]["spec"]["containers"][0]["image"]
    run("kubectl", "label", "--overwrite", "node", node, f"{POOL}=none")
    finish_a_round("first")
    told("first", "unschedulable")
    assert door.training("first")["state"] == "waiting"
    assert "unschedulable" in door.command("round", "show", "first")
    page = httpx.get(
        f"{door.url}/corpora/first",
        headers={"Authorization": f"Bearer {door.token}"},
        trust_env=False,
    )
    assert "unschedulable" in page.text

    finish_a_round("second")
    told("second", "Waiting for its turn")
    assert emenda.jobs("second") == []

    # A Job that has not begun follows its template, as it does after `helm upgrade`.
    change_template("suspend", True)
    told("first", "Queued")
    change_template("template/spec/priorityClassName", "missing")
    change_template("suspend", False)
    told("first", "no PriorityClass with name missing")
    change_template("template/spec/containers/0/image", "localhost/emenda:missing")
    change_template("template/spec/priorityClassName", "")
    run("kubectl", "label", "--overwrite", "node", node, f"{POOL}=gpu")
    told("first", "image pull failed")
    change_template("template/spec/containers/0/image", image)
    eventually(lambda: checkpointed(door.training("first")))

    # A queue pre-empts a Job by suspending it, and the same attempt goes on afterwards.
    (job,) = emenda.jobs("first")
    suspend = ("patch", "job", job["metadata"]["name"], "--patch")
    emenda.kubectl(*suspend, '{"spec": {"suspend": true}}')
    told("first", "Queued")
    emenda.kubectl(*suspend, '{"spec": {"suspend": false}}')
    eventually(lambda: '"resumed": true' in door.training("first")["log"])
    assert door.training("first")["attempt"] == 1
    assert uids(emenda.jobs("first")) == uids([job])

    change_template("template/spec/activeDeadlineSeconds", 1)
    assert door.cancel_training("first") == 1
    told("first", "cancelled")
    eventually(lambda: not emenda.get("pods", f"job-name={job['metadata']['name']}"))
    told("second", "past its deadline")
    assert door.round("second")["state"] == "failed"


def test_services_without_their_database_are_down_and_not_restarted(emenda, tmp_path):
    emenda.kubectl("scale", "statefulset/emenda-postgresql", "--replicas=0")
    with watching(emenda, tmp_path) as promql:
        eventually(lambda: not is_ready(emenda.pods("corpus")[0]))
        down = 'ALERTS{alertname="EmendaServiceDown"} and on () count(up == 1) == 8'
        eventually(lambda: {at["service"] for at, _ in promql(down)} == {"controller", "corpus"})
    assert emenda.pods("corpus")[0]["status"]["containerStatuses"][0]["restartCount"] == 0
    assert is_ready(emenda.pods("sampling")[0])


def test_uninstalling_keeps_the_data(emenda, rounds):
    emenda.helm("uninstall", "emenda")
    eventually(lambda: not emenda.get("pods", "!job-name,app.kubernetes.io/component!=test"))
    assert emenda.jobs("marseille") == []
    emenda.deploy("install")
    with emenda.door() as door:
        assert door.rounds("marseille") == rounds
        assert written(door.export_model, "marseille@9")

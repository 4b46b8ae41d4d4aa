// An OpenID Connect provider for the tests: `provider.js PORT RETURN_URL PEOPLE_FILE`.
// The file maps each login to its claims, and is read at every sign-in. Any password will do.

import { readFileSync } from "node:fs";
import Provider from "oidc-provider";

const [port, returnUrl, people] = process.argv.slice(2);
const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "emenda", client_secret: "secret", redirect_uris: [returnUrl] }],
  claims: { openid: ["sub"], profile: ["preferred_username", "groups"], email: ["email"] },
  pkce: { required: () => true },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, ...JSON.parse(readFileSync(people, "utf8"))[sub] }),
  }),
});
// Its sample pages would fetch a font from the internet.
provider.use(async (context, next) => {
  await next();
  if (typeof context.body === "string")
    context.body = context.body.replace(/@import url\(.*?\);/g, "");
});
provider.listen(Number(port), "127.0.0.1");

// Conveniences for the account pages, which all work without them.

import "./copying.js";
import { sendOnce } from "./sending-once.js";

// A second click would drop the first answer, with the cookie or the token that it carries.
sendOnce("main form", 10_000);

const secret = document.getElementById("secret");
secret?.addEventListener("focus", () => secret.select());

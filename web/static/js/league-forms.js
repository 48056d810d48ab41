// Conveniences for a league's pages, which all work without them.

import "./copying.js";
import { sendOnce } from "./sending-once.js";

// A second click would make a second league, or drop the answer that signs a newcomer in.
sendOnce("form", 5000);

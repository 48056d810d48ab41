// Conveniences for the bot pages, which all work without them.

import "./copying.js";

// Reloading the answer to a form would send the form again, and issue another credential.
const address = document.querySelector("[data-address]")?.dataset.address;
if (address && location.pathname !== address) history.replaceState(null, "", address);

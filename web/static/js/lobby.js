// A room before its match. The page swaps the lobby in and out, so every listener is delegated.

// Sitting down may set a first cookie, which the page's open connections do not carry.
addEventListener(
  "submit",
  (event) => event.target.matches("#lobby [data-navigate]") && event.stopPropagation(),
  { capture: true },
);

/** Choices that this browser keeps for every plan. */

import { storedSignal } from "./storage";

export const sourceView = storedSignal("source-view", false);
export const ghostWanted = storedSignal("ghost-text", true);
export const theme = storedSignal<"system" | "light" | "dark">("theme", "system");

/** What stands around the text. Its code is loaded after the text's first frame. */

export { Outline } from "../features/outline/Outline";
export { answerPrinting } from "../plan/printing";
export { Dialogs } from "./Dialogs";
export { Footer } from "./Footer";
export { Header } from "./Header";
export { offlinePage, prepareForOffline } from "./offline";
export { Panel } from "./Panel";
export { Stranded } from "./Stranded";

import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/inter/wght-italic.css";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/editor.css";
import "./styles/panel.css";
import "./styles/agents.css";
import "./styles/dialogs.css";
import "./features/review/review.css";
import "./features/history/history.css";
import "./features/file/file.css";
import "./styles/media.css";
import { render, type VNode } from "preact";
import { fromFragment, type PlanAddress, planAddress, randomId } from "./address";
import { theme } from "./preferences";
import { followLink, signInFromAddress } from "./store/account";
import { Client } from "./sync/client";
import { Connection } from "./sync/connection";
import { ownClient } from "./sync/recovery";
import { takeCopy } from "./sync/tab-copy";
import { loadFont } from "./ui/font";
import { Notices, notify } from "./ui/Notices";
import { guardSecondClicks } from "./ui/second-click";

/** The join and the font are on their way while the editor's code, most of the page, is still loading. */
async function planPage(address: PlanAddress): Promise<VNode> {
  const client = randomId();
  const connection = new Connection(address, new Client({ client, seq: 0, base: null, outbox: [] }));
  loadFont("normal");
  const [{ openPlan }] = await Promise.all([import("./frame/PlanPage"), ownClient(address.artifact, client)]);
  return openPlan(connection);
}

async function page(): Promise<VNode> {
  const address = planAddress();
  const copy = takeCopy(address);
  if (address && "offline" in document.body.dataset)
    return (await import("./frame/PlanPage")).openOffline(address, copy);
  if (fromFragment("signin")) {
    const { SignInPage } = await import("./features/team/SignIn");
    return <SignInPage code={fromFragment("signin")} />;
  }
  if (address && fromFragment("share")) await followLink(address.artifact, fromFragment("share"));
  if (address) return planPage(address);
  const [{ ListPage }, problem] = await Promise.all([
    import("./features/list/ListPage"),
    signInFromAddress(),
  ]);
  if (problem) notify(problem);
  return <ListPage />;
}

theme.subscribe((choice) => {
  document.documentElement.dataset.theme = choice;
});

// Pasting the whole link over one that was cut short changes only the fragment, which loads nothing.
addEventListener("hashchange", () => /^#(token|signin|share)=/.test(location.hash) && location.reload());

void page().then((content) => {
  render(
    <>
      {content}
      <Notices />
    </>,
    document.body,
  );
  guardSecondClicks();
});

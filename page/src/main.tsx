import "@fontsource-variable/inter/wght.css";
import "@fontsource-variable/inter/wght-italic.css";
import "./styles/base.css";
import "./styles/frame.css";
import "./styles/editor.css";
import "./styles/panel.css";
import "./styles/agents.css";
import "./styles/dialogs.css";
import "./review/review.css";
import "./history/history.css";
import "./styles/media.css";
import { render, type VNode } from "preact";
import { fromFragment, planAddress, signIn } from "./address";
import { PlanPage } from "./frame/PlanPage";
import { Notices } from "./parts/Notices";
import { Plan } from "./plan/plan";
import { theme } from "./preferences";
import { followLink } from "./team/account";
import { SignInPage } from "./team/SignIn";

async function page(): Promise<VNode> {
  if (fromFragment("signin")) return <SignInPage code={fromFragment("signin")} />;
  const address = planAddress();
  if (address && fromFragment("share")) await followLink(address.artifact, fromFragment("share"));
  if (address) return <PlanPage plan={await Plan.open(address)} />;
  signIn();
  const { ListPage } = await import("./list/ListPage");
  return <ListPage />;
}

theme.subscribe((choice) => {
  document.documentElement.dataset.theme = choice;
});

// Pasting the whole link over one that was cut short changes only the fragment, which loads nothing.
addEventListener("hashchange", () => /^#(token|signin|share)=/.test(location.hash) && location.reload());

void page().then((content) =>
  render(
    <>
      {content}
      <Notices />
    </>,
    document.body,
  ),
);

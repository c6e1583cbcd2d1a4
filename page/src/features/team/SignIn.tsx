/** Coming in to a team server, and being kept out of it. */

import "./team.css";
import { useSignal } from "@preact/signals";
import type { TargetedSubmitEvent, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { ownerToken } from "../../address";
import {
  account,
  type Failure,
  lookUpAccount,
  redeem,
  signedIn,
  signInWith,
  signOut,
} from "../../store/account";
import { CommandLine, notify } from "../../ui/Notices";
import { Loading, Screen } from "../../ui/Screen";

function HowToSignIn(): VNode {
  return (
    <>
      <p>If your terminal is logged in, this signs the browser in too:</p>
      <CommandLine command={`planseat open --server ${location.origin}`} />
      <p class="soft">Otherwise, ask whoever runs this server for a sign-in link.</p>
    </>
  );
}

function TokenForm(): VNode {
  const problem = useSignal<string | null>(null);
  async function submit(event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const failure = await signInWith(String(new FormData(event.currentTarget).get("token")).trim());
    problem.value = failure?.message ?? null;
  }
  return (
    <>
      <form class="row" onSubmit={submit}>
        <input
          class="grow"
          type="password"
          name="token"
          aria-label="Token"
          placeholder="Or paste your token"
          required
        />
        <button type="submit">Use the token</button>
      </form>
      {problem.value && (
        <p class="caution" role="alert">
          {problem.value}
        </p>
      )}
    </>
  );
}

/** It waits for a click, so that a preview does not use the link up, and nobody is signed in unawares. */
export function SignInPage({ code }: { code: string }): VNode {
  const problem = useSignal<Failure | null>(null);
  const busy = useSignal(false);
  useEffect(() => void lookUpAccount(), []);
  async function signIn(): Promise<void> {
    busy.value = true;
    problem.value = await redeem(code);
    busy.value = false;
    if (problem.value) return;
    history.replaceState(null, "", location.pathname);
    location.reload();
  }
  const already = signedIn.value && (
    <p>
      You are already signed in as <b>{signedIn.value.name}</b>. <a href="/">Go to your plans</a>
    </p>
  );
  if (problem.value?.code === "UNAUTHORIZED") {
    return (
      <Screen title="This link no longer signs in">
        <p role="alert">A link works once. This one has been used, has expired, or was cut short.</p>
        {already || <HowToSignIn />}
      </Screen>
    );
  }
  return (
    <Screen title="Sign in to Planseat">
      <p>
        This link signs one browser in to <b>{location.host}</b>. Use it only if it was meant for you.
      </p>
      {already}
      <div class="row">
        <button type="button" class="main" disabled={busy.value} onClick={signIn}>
          Sign in
        </button>
      </div>
      {problem.value && (
        <p class="caution" role="alert">
          {problem.value.message}
        </p>
      )}
    </Screen>
  );
}

/** Says why the page was refused. `children` says it for one person's channel. */
export function AccessDenied({ children }: { children: VNode }): VNode {
  useEffect(() => {
    void lookUpAccount();
    // Signing in happens in another tab.
    const refused = ownerToken.peek();
    return ownerToken.subscribe((token) => token !== refused && location.reload());
  }, []);
  const who = account.value;
  if (who === null) return <Loading what="Checking who you are…" />;
  if (who === "local") return children;
  if (who === "signed out") {
    return (
      <Screen title="You are not signed in">
        <HowToSignIn />
        <TokenForm />
      </Screen>
    );
  }
  return (
    <Screen title="This plan is not shared with you">
      <p>
        You are signed in as <b>{who.name}</b>. Ask the plan’s owner to share it with that name. It may also
        have been deleted, or its link turned off.
      </p>
      <p>
        <a href="/">Go to your plans</a>
      </p>
    </Screen>
  );
}

/** Nothing on one person's channel. */
export function AccountBar(): VNode | null {
  const who = signedIn.value;
  if (!who) return null;
  const leave = async (): Promise<void> => notify((await signOut()) ?? "");
  return (
    <p class="row account-bar">
      <span class="soft clip">Signed in as {who.name}</span>
      <button type="button" class="small" onClick={leave}>
        Sign out
      </button>
    </p>
  );
}

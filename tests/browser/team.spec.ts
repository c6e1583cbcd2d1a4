import { once } from "node:events";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import AxeBuilder from "@axe-core/playwright";
import type { Browser, Page } from "@playwright/test";
import { Agent, test as base, editor, expect, Home, saved, select, visit } from "./fixture";

const DRAFT = "# Queue\n\nUse Redis for the jobs.\n";

/** A team server, and Ada's plan on it with her agent seated. */
class Team {
  constructor(
    private readonly server: Home,
    private readonly browser: Browser,
    readonly agent: Agent,
  ) {}

  user(...args: string[]): Promise<string> {
    return this.server.planseat("user", ...args, "--json");
  }

  async link(name: string): Promise<string> {
    return JSON.parse(await this.user("add", name)).link;
  }

  /** A browser of their own, signed in. */
  async signIn(name: string): Promise<Page> {
    const page = await (await this.browser.newContext()).newPage();
    await page.goto(await this.link(name));
    await page.getByRole("button", { name: "Sign in" }).click();
    await expect(page.getByText(`Signed in as ${name}`)).toBeVisible();
    return page;
  }

  async share(name: string, role: string): Promise<void> {
    await this.agent.home.planseat(
      "share",
      this.agent.url.split("/").at(-1) ?? "",
      "--user",
      name,
      "--as",
      role,
    );
  }
}

const test = base.extend<{ team: Team }>({
  async team({ home, browser }, use) {
    const server = new Home(join(home.folder, "server"));
    await server.write("home/config.toml", "");
    const node = await server.running(
      "serve",
      "--listen",
      "127.0.0.1:0",
      "--public-url",
      "http://127.0.0.1:0",
    );
    const { link } = JSON.parse(await server.planseat("user", "add", "ada", "--json"));
    await home.planseat("login", link);
    await home.write("plan.md", DRAFT);
    const flags = ["--agent", "Claude", "--detach", "--server", new URL(link).origin];
    const { url, handle } = JSON.parse(await home.planseat("start", "--file", "plan.md", ...flags));
    const agent = new Agent(home, url, handle);
    await use(new Team(server, browser, agent));
    await Promise.all(browser.contexts().map((context) => context.close()));
    try {
      await agent.run("stop");
    } finally {
      node.kill();
      await once(node, "exit");
    }
  },
});

test("a signed-out visitor is told how to sign in, and a link does so once", async ({ page, team }) => {
  await page.goto(team.agent.url);
  await expect(page.getByRole("heading", { name: "You are not signed in" })).toBeVisible();
  const [link, tab] = [await team.link("ada"), await page.context().newPage()];
  await tab.goto(link);
  await tab.getByRole("button", { name: "Sign in" }).click();
  await expect(tab.getByRole("link", { name: /Queue/ })).toBeVisible();
  expect(tab.url()).not.toContain("signin");
  await saved(page);

  await tab.getByRole("button", { name: "Sign out" }).click();
  await expect(tab.getByRole("heading", { name: "You are not signed in" })).toBeVisible();
  await expect(page.getByText("You were signed out")).toBeVisible();
  await tab.goto(link);
  await tab.getByRole("button", { name: "Sign in" }).click();
  await expect(tab.getByRole("alert")).toContainText("works once");

  await page.reload();
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toBeVisible();
  await page.getByLabel("Token").fill(JSON.parse(await team.user("add", "ada")).token);
  await page.keyboard.press("Enter");
  await saved(page);
});

test("the owner shares by name and by link, and the guest's page follows", async ({ team }) => {
  const [owner, guest] = [await team.signIn("ada"), await team.signIn("grace")];
  await guest.goto(team.agent.url);
  await expect(guest.getByRole("heading", { name: "This plan is not shared with you" })).toBeVisible();
  await visit(owner, team.agent.url);
  await owner.getByRole("button", { name: "Share" }).click();
  await owner.getByLabel("User name").fill("nobody");
  await owner.keyboard.press("Enter");
  await expect(owner.getByRole("dialog").getByRole("alert")).toHaveText("There is no user nobody.");
  await owner.getByLabel("User name").fill("grace");
  await owner.keyboard.press("Enter");
  await expect(owner.getByLabel("What grace may do")).toHaveValue("commenter");
  await expect(guest.getByText("comment only")).toBeVisible();

  await owner.getByLabel("What grace may do").selectOption("editor");
  await expect(guest.getByRole("button", { name: /^Approve/ })).toBeVisible();
  await select(guest, "Redis", "after");
  await guest.keyboard.type(" 7");
  await team.agent.sees(DRAFT.replace("Redis", "Redis 7"));
  await expect(guest.getByText("Claude is ada’s agent")).toBeVisible();
  await select(guest, "jobs");
  await expect(guest.getByRole("button", { name: "Lock" })).toBeVisible();
  await expect(guest.getByRole("button", { name: /^(Share|Ask|Do it)/ })).toHaveCount(0);
  await owner.getByRole("button", { name: "Remove grace" }).click();
  await expect(guest.getByText("no longer shared with you")).toBeVisible();
  await expect(editor(guest)).toHaveAttribute("aria-readonly", "true");

  await owner.getByLabel("What the link gives").selectOption("viewer");
  await guest.goto(await owner.getByRole("dialog").getByText("#share=").innerText());
  await expect(guest.getByText("view only")).toBeVisible();
  expect(guest.url()).toBe(team.agent.url);
  expect((await new AxeBuilder({ page: owner }).include("dialog").analyze()).violations).toEqual([]);
});

for (const way of ["form", "address"]) {
  test(`signing out ends only this browser, after a token in the ${way}`, async ({ page, team }) => {
    const { origin } = new URL(team.agent.url);
    const credentials = await readFile(join(team.agent.home.folder, "home/credentials.json"), "utf8");
    const token: string = JSON.parse(credentials)[origin];
    await page.goto(way === "address" ? `${origin}/#token=${token}` : origin);
    if (way === "form") {
      await page.getByLabel("Token").fill(token);
      await page.keyboard.press("Enter");
    }
    await expect(page.getByText("Signed in as ada")).toBeVisible();
    const own = await page.evaluate(() => JSON.parse(localStorage["planseat:owner-token"]));
    await page.getByRole("button", { name: "Sign out" }).click();
    await expect(page.getByRole("heading", { name: "You are not signed in" })).toBeVisible();
    const me = await page.request.get(`${origin}/api/me`, { headers: { Authorization: `Bearer ${own}` } });
    expect(me.status()).toBe(401);
    expect(await team.agent.home.planseat("whoami")).toContain("as ada");
    expect((await team.agent.read()).content).toBe(DRAFT);
  });
}

test("a wrong token in the address signs nobody out", async ({ team }) => {
  const page = await team.signIn("ada");
  await page.goto(`${new URL(team.agent.url).origin}/#token=wrong`);
  await expect(page.getByText("The token in that link is not valid")).toBeVisible();
  await expect(page.getByText("Signed in as ada")).toBeVisible();
  expect(page.url()).not.toContain("wrong");
});

test("the Share dialog shows what the server holds, whatever fails", async ({ team }) => {
  const [owner] = [await team.signIn("ada"), await team.link("grace")];
  await visit(owner, team.agent.url);
  await owner.getByRole("button", { name: "Share" }).click();
  await expect(owner.getByLabel("What the link gives")).toBeVisible();
  await team.share("grace", "viewer");
  const role = owner.getByLabel("What grace may do");
  await expect(role).toHaveValue("viewer");

  let lost: "request" | "answer" | "everything" = "request";
  await owner.route("**/sharing", async (route) => {
    if (route.request().method() === "GET" && lost !== "everything") return route.continue();
    if (lost === "answer") await route.fetch();
    await route.abort();
  });
  for (const wanted of ["editor", "commenter"]) {
    await role.selectOption(wanted);
    await expect(owner.getByRole("dialog").getByRole("alert")).toContainText("not answering");
    await expect(role).toHaveValue("viewer");
  }
  lost = "answer";
  await Promise.all([owner.waitForEvent("requestfailed"), role.selectOption("editor")]);
  await owner.waitForResponse("**/sharing");
  await expect(role).toHaveValue("editor");
  lost = "everything";
  await expect(owner.getByRole("list", { name: "Who has this plan" })).toBeHidden();
});

test("a removed guest stays out of the link, and their page returns with a new share", async ({ team }) => {
  const [owner, guest] = [await team.signIn("ada"), await team.signIn("grace")];
  await visit(owner, team.agent.url);
  await owner.getByRole("button", { name: "Share" }).click();
  await owner.getByLabel("What the link gives").selectOption("editor");
  const link = await owner.getByRole("dialog").getByText("#share=").innerText();
  await visit(guest, link);
  await owner.getByRole("button", { name: "Remove grace" }).click();
  await expect(owner.getByText("You removed grace")).toBeVisible();
  await expect(guest.getByText("no longer shared with you")).toBeVisible();
  const again = await guest.context().newPage();
  await again.goto(link);
  await expect(again.getByRole("heading", { name: "This plan is not shared with you" })).toBeVisible();

  await team.share("grace", "editor");
  await saved(again);
  await expect(guest.getByText("no longer shared with you")).toBeHidden();
  await saved(guest);
  await select(guest, "Redis", "after");
  await guest.keyboard.type(" 7");
  await team.agent.sees(DRAFT.replace("Redis", "Redis 7"));
});

test("a comment from a terminal says whose agent made it", async ({ team }) => {
  const owner = await team.signIn("ada");
  const laptop = new Home(join(team.agent.home.folder, "grace"));
  await laptop.write("home/config.toml", "");
  await laptop.planseat("login", await team.link("grace"));
  await team.share("grace", "commenter");
  const { origin, pathname } = new URL(team.agent.url);
  const flags = ["--artifact", pathname.slice("/p/".length), "--server", origin, "--agent", "ada"];
  const comment = (input: object): Promise<string> =>
    laptop.planseat("comment", ...flags, "--input", JSON.stringify(input));
  await visit(owner, team.agent.url);
  const { id } = JSON.parse(await comment({ quote: "Redis", text: "Ship it" }));
  await comment({ reply_to: id, text: "Today" });
  await expect(owner.getByText("(grace’s agent) commented")).toBeVisible();
  await expect(owner.getByText("ada (grace’s agent)", { exact: true })).toBeVisible();
  await owner.screenshot({ path: test.info().outputPath("comment.png") });
});

test("a viewer reads along, and a commenter can only comment", async ({ team }) => {
  const guest = await team.signIn("grace");
  await team.share("grace", "viewer");
  await visit(guest, team.agent.url);
  await team.agent.suggest("jobs", "deliveries");
  await expect(editor(guest)).toContainText("deliveries");
  await select(guest, "Redis");
  await expect(editor(guest)).toHaveAttribute("aria-readonly", "true");
  await guest.keyboard.press("ControlOrMeta+f");
  await expect(guest.getByRole("textbox", { name: "Find" })).toBeVisible();
  await expect(
    guest.getByRole("button", { name: /^(Approve|Accept|Reject|Comment|Do it|Ask|Replace)/ }),
  ).toHaveCount(0);
  await guest.keyboard.press("Escape");

  await team.share("grace", "commenter");
  await expect(guest.getByText("comment only")).toBeVisible();
  await select(guest, "Queue");
  await guest.getByRole("button", { name: /^Comment/ }).click();
  await guest.getByLabel("Comment on the selection").fill("Which queue?");
  await guest.keyboard.press("Enter");
  await expect(guest.getByRole("button", { name: "Resolve" })).toBeVisible();
  await expect(guest.getByRole("button", { name: /^(Approve|Accept|Reject|Send|Do it|Lock)/ })).toHaveCount(
    0,
  );
  expect((await team.agent.read()).content).toContain("Use Redis for");
});

test("only a file's owner is offered its commands and its way on", async ({ team }) => {
  const { home } = team.agent;
  await home.write("synced.md", "# Billing\n\nInvoices go out monthly.\n");
  const flags = ["--sync", "--agent", "Claude", "--server", new URL(team.agent.url).origin];
  const { url, handle } = JSON.parse(await home.planseat("start", "--file", "synced.md", ...flags));
  const agent = new Agent(home, url, handle);
  const [owner, guest] = [await team.signIn("ada"), await team.signIn("grace")];
  try {
    await home.planseat("share", url.split("/").at(-1) ?? "", "--user", "grace", "--as", "editor");
    for (const page of [owner, guest]) await visit(page, url);
    await rm(join(home.folder, "synced.md"));
    await expect(guest.getByRole("alert")).toContainText("The file is on ada’s machine");
    await expect(guest.getByRole("alert").getByRole("button")).toHaveText(["Hide"]);
    await owner.getByRole("button", { name: "Write it again" }).click();
    await saved(guest);
  } finally {
    await agent.run("stop");
  }
  await expect(owner.getByRole("alert")).toContainText("--server");
  await expect(guest.getByRole("alert")).toContainText("when ada opens the file");
  await guest.getByRole("tab", { name: "Agents" }).click();
  await expect(guest.locator(".command-line")).toHaveText([/start --artifact/]);
});

test("code is shown only to people whom the seat serves", async ({ team }) => {
  const { home } = team.agent;
  await home.write("src/send.rs", "fn needle() {}\n");
  await home.write("coded.md", "# Retries\n\nSee `src/send.rs:1` and `src/send.rs:40`.\n");
  await home.write(".gitignore", "/home/\n/server/\n");
  await home.shell("git init");
  const flags = ["--sync", "--agent", "Claude", "--server", new URL(team.agent.url).origin];
  const { url, handle } = JSON.parse(await home.planseat("start", "--file", "coded.md", ...flags));
  const [owner, guest] = [await team.signIn("ada"), await team.signIn("grace")];
  const heard: string[] = [];
  guest.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => heard.push(`${payload}`)));
  try {
    await home.planseat("share", url.split("/").at(-1) ?? "", "--user", "grace", "--as", "editor");
    for (const page of [guest, owner]) await visit(page, url);
    await owner.getByRole("link", { name: "src/send.rs:1" }).click();
    await expect(owner.getByRole("textbox", { name: "src/send.rs" })).toContainText("needle");
    await owner.keyboard.press("ControlOrMeta+Alt+m");
    await owner.keyboard.type("Rename this");
    await owner.keyboard.press("Enter");

    await expect(guest.getByText("Rename this")).toBeVisible();
    await expect(guest.getByRole("button", { name: "src/send.rs:1" })).toBeDisabled();
    await expect(guest.getByRole("tab", { name: "Code" })).toHaveCount(0);
    await expect(guest.locator(".reference")).toHaveCount(0);
    expect(heard.join()).toContain("Rename this");
    expect(heard.join()).not.toContain("needle");
  } finally {
    await new Agent(home, url, handle).run("stop");
  }
});

test("a commenter suggests and withdraws, and only an editor accepts", async ({ team }) => {
  const [owner, guest] = [await team.signIn("ada"), await team.signIn("grace")];
  await team.share("grace", "commenter");
  await visit(guest, team.agent.url);
  async function suggest(words: string): Promise<void> {
    await select(guest, "Redis");
    await guest.getByRole("button", { name: "Suggest", exact: true }).click();
    await guest.getByRole("textbox", { name: "The new words" }).fill(words);
    await guest.keyboard.press("Enter");
    await expect(editor(guest).locator("ins")).toHaveText(words);
  }
  await suggest("Kafka");
  await guest.getByRole("button", { name: "Withdraw" }).click();
  await expect(editor(guest).locator("ins")).toHaveCount(0);
  await suggest("Postgres");
  await expect(guest.getByRole("button", { name: /^Accept/ })).toHaveCount(0);
  await owner.setViewportSize({ width: 390, height: 760 });
  await visit(owner, team.agent.url);
  await expect(owner.getByRole("button", { name: "Share" })).toBeInViewport({ ratio: 1 });
  await owner.getByRole("button", { name: "Agent 1" }).click();
  await expect(owner.getByRole("article").last()).toContainText("gracesuggests");
  await owner.screenshot({ path: test.info().outputPath("phone.png") });
  await owner.getByRole("button", { name: "Accept" }).click();
  await team.agent.sees(DRAFT.replace("Redis", "Postgres"));
});

//! A folder and a home of its own for each test, with the binary run inside them.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc,
};

use planseat_seat::{Handle, Home, channel::Announcement, registry::SeatEntry};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{PATIENCE, Person, eventually};

/// `PLANSEAT_BIN`, or what `cargo build` made with this test's profile.
pub fn program() -> PathBuf {
    let built = || std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("planseat");
    let program = std::env::var_os("PLANSEAT_BIN").map_or_else(built, PathBuf::from);
    program.canonicalize().unwrap_or_else(|_| panic!("{} is missing; run `cargo build`", program.display()))
}

/// Sends a signal such as `KILL` to a process that the test started.
pub fn signal(name: &str, pid: u32) {
    assert!(Command::new("kill").args(["-s", name, &pid.to_string()]).status().unwrap().success());
}

/// Dropping it stops its channel and seats.
pub struct World {
    root: TempDir,
    /// The working folder of every command.
    pub folder: PathBuf,
    pub home: PathBuf,
}

/// A finished command.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

/// A seat's first line.
#[derive(Clone, Debug)]
pub struct Started(pub Value);

/// A command that is still running. Dropping it kills it.
pub struct Process {
    pub child: Child,
    lines: mpsc::Receiver<String>,
}

impl Default for World {
    fn default() -> Self {
        let root = TempDir::new().unwrap();
        let top = root.path().canonicalize().unwrap();
        fs::create_dir(top.join("project")).unwrap();
        Self { root, folder: top.join("project"), home: top.join("home") }
    }
}

impl World {
    /// A world with a detached seat at `plan.md`, and a person on its page.
    pub fn with_plan(text: &str) -> (Self, Person) {
        let world = Self::default();
        let person = world.start(text).person();
        (world, person)
    }

    /// Any program, with this world's folder and environment.
    pub fn inside(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.folder).stdin(Stdio::null()).env_remove("PLANSEAT_HANDLE");
        command.env("PLANSEAT_HOME", &self.home).env("PLANSEAT_PORT", "0").env("PLANSEAT_NO_OPEN", "1");
        command.env_remove("PLANSEAT_SERVER").env_remove("PLANSEAT_DATABASE");
        // The tests may themselves be run by an agent.
        let of_harness = |name: &String| {
            ["CLAUDE", "CODEX", "PLANSEAT_PREAPPROVED", "PLANSEAT_HOSTED"]
                .iter()
                .any(|it| name.starts_with(it))
        };
        for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(of_harness) {
            command.env_remove(name);
        }
        command.env("HOME", self.root.path().join("user"));
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.inside(program());
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args), b"")
    }

    /// Runs a verb with JSON on its standard input.
    pub fn verb(&self, verb: &str, input: Value) -> Ran {
        let args: Vec<&str> = verb.split(' ').chain(["--input", "-"]).collect();
        Ran::of(&mut self.command(&args), input.to_string().as_bytes())
    }

    pub fn spawn(&self, args: &[&str]) -> Process {
        Process::of(&mut self.command(args))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes the user's `config.toml`.
    pub fn configure(&self, content: impl AsRef<[u8]>) -> PathBuf {
        self.write("../home/config.toml", content)
    }

    /// Writes `plan.md` and starts a detached seat at it.
    pub fn start(&self, draft: impl AsRef<[u8]>) -> Started {
        self.write("plan.md", draft);
        self.start_again(&[])
    }

    #[track_caller]
    pub fn start_again(&self, flags: &[&str]) -> Started {
        Started(self.run(&[&["start", "--file", "plan.md", "--detach"], flags].concat()).json())
    }

    #[track_caller]
    pub fn read(&self) -> Value {
        self.run(&["read"]).json()
    }

    #[track_caller]
    pub fn text(&self) -> String {
        self.read()["content"].as_str().unwrap().into()
    }

    /// The next signal, which must already be waiting or on its way.
    #[track_caller]
    pub fn next_signal(&self) -> Value {
        let line = self.run(&["signals", "--timeout", &PATIENCE.as_secs().to_string()]).json();
        assert_ne!(line["event"], "timeout", "no signal came");
        line
    }

    #[track_caller]
    pub fn assert_no_signal(&self) {
        assert_eq!(self.run(&["signals", "--timeout", "0"]).json()["event"], "timeout");
    }

    pub fn report_run(&self, run: &str, state: &str) -> Ran {
        self.verb(
            "run",
            json!({ "to": "all", "payload": { "run": run, "state": state, "steps": [], "ranges": [] } }),
        )
    }

    pub fn reply(&self, request: impl Into<Value>, text: &str) -> Ran {
        self.verb("signals", json!({ "kind": "agent.reply", "to": "all", "payload": { "request": request.into(), "text": text } }))
    }

    /// Makes one quoted edit with `suggest` or `apply`.
    pub fn edit(&self, verb: &str, quote: &str, text: &str) -> Ran {
        self.verb(verb, json!({ "edits": [{ "quote": quote, "text": text }] }))
    }

    pub fn channel(&self) -> Option<Announcement> {
        Announcement::find(&Home::at(&self.home, program()))
    }

    pub fn handle(&self) -> Handle {
        Handle::read(&self.folder.join("plan.collab.json")).unwrap()
    }

    /// `kill -9` the seat with this handle.
    pub fn kill_seat(&self, handle: impl AsRef<Path>) {
        let path = self.folder.join(handle);
        signal("KILL", Handle::read(&path).unwrap().pid);
        eventually("the seat to die", || Handle::read(&path).err());
    }

    /// Holds up the next snapshot of a tree that has had one, and gives the time before which it cannot be taken.
    pub fn delay_snapshot(&self) -> std::time::Instant {
        let only = |folder: PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
        let lock = std::fs::File::open(only(only(self.home.join("work"))).join("lock")).unwrap();
        lock.lock().unwrap();
        let delay = std::time::Duration::from_millis(1_500);
        let until = std::time::Instant::now() + delay;
        std::thread::spawn(move || {
            std::thread::sleep(delay);
            drop(lock);
        });
        until
    }

    /// `kill -9` the channel. A live seat starts another.
    pub fn kill_channel(&self) {
        let pid = self.channel().unwrap().pid;
        signal("KILL", pid);
        eventually("the channel to die", || self.channel().is_none_or(|now| now.pid != pid).then_some(()));
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // A seat that is between connections would miss the channel's stop, and start another.
        let listed =
            SeatEntry::live(&Home::at(&self.home, program())).into_iter().map(|(seat, _)| seat.handle);
        for path in Handle::all_in(&self.folder).into_iter().map(|(path, _)| path).chain(listed) {
            self.run(&["stop", "--handle", &path.to_string_lossy()]);
        }
        self.run(&["serve", "--stop"]);
    }
}

impl Ran {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: output.stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Its output; it must have succeeded.
    #[track_caller]
    pub fn text(&self) -> &str {
        assert_eq!(self.status, 0, "{}", self.stderr);
        std::str::from_utf8(&self.stdout).unwrap()
    }

    /// Its one line of output; it must have succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.text()).unwrap()
    }

    /// Its error, which must have this code and exit status, a message and a hint.
    #[track_caller]
    pub fn refused(&self, code: &str, status: i32) -> Value {
        assert_eq!(
            (self.status, String::from_utf8_lossy(&self.stdout).as_ref()),
            (status, ""),
            "{}",
            self.stderr
        );
        let error = serde_json::from_str::<Value>(&self.stderr).unwrap()["error"].take();
        assert_eq!(error["code"], code, "{error}");
        assert!(
            ["message", "hint"]
                .iter()
                .all(|field| error[field].as_str().is_some_and(|text| !text.is_empty())),
            "{error}"
        );
        error
    }
}

impl Started {
    pub fn field(&self, name: &str) -> &str {
        self.0[name].as_str().unwrap()
    }

    pub fn person(&self) -> Person {
        Person::join(self.field("url"))
    }

    /// Sends an image as the page does.
    pub fn paste(&self, bytes: &[u8]) -> crate::Response {
        let url = self.field("url");
        let bearer = format!("Bearer {}", url.split_once("#token=").unwrap().1);
        let request = format!("POST /api/plans/{}/image", self.field("artifact"));
        crate::http(url, &request, &[("Authorization", &bearer)], bytes)
    }

    /// The same, and gives its name.
    pub fn pasted(&self, content: &str) -> String {
        self.paste(content.as_bytes()).json()["path"].as_str().unwrap().into()
    }
}

impl Process {
    pub fn of(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines }
    }

    /// Its next line, or None if it ends without one.
    pub fn try_line(&self) -> Option<Value> {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => Some(serde_json::from_str(&line).unwrap()),
            Err(mpsc::RecvTimeoutError::Disconnected) => None,
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("the process printed nothing"),
        }
    }

    #[track_caller]
    pub fn line(&self) -> Value {
        self.try_line().expect("the process ended without printing")
    }

    /// Skips to its next line with this `event`.
    #[track_caller]
    pub fn event(&self, event: &str) -> Value {
        std::iter::repeat_with(|| self.line()).find(|line| line["event"] == event).unwrap()
    }

    pub fn exit_status(&mut self) -> Option<i32> {
        eventually("the process to end", || self.child.try_wait().unwrap()).code()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

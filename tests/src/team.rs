//! A team server's nodes and members.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};

use crate::{PATIENCE, Person, Postgres, Ran, Started, World};

/// A server's home and its store.
pub struct Team {
    pub world: World,
    pub postgres: Option<Postgres>,
    /// For `PLANSEAT_DATABASE`; empty for SQLite.
    pub database: String,
}

/// Dropping it kills it.
pub struct Node {
    pub child: Child,
    pub url: String,
    pub metrics: String,
    log: PathBuf,
}

/// A user with a machine of their own, signed in.
pub struct Member {
    pub world: World,
    pub name: String,
    pub token: String,
}

pub struct Response {
    pub status: u16,
    pub body: String,
}

/// One request, such as `GET /healthz`, to a server at `url`. `Host` is its address unless given.
pub fn http(url: &str, request: &str, headers: &[(&str, &str)], body: &[u8]) -> Response {
    let address = url.split('/').nth(2).unwrap();
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    let host = headers.iter().all(|(name, _)| *name != "Host").then_some(("Host", address));
    let headers: String =
        headers.iter().chain(&host).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!("{request} HTTP/1.0\r\n{headers}Content-Length: {}\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut response = Vec::new();
    stream.read_to_end(&mut response).unwrap();
    let response = String::from_utf8_lossy(&response);
    Response {
        status: response[9..12].parse().unwrap(),
        body: response.split_once("\r\n\r\n").unwrap().1.into(),
    }
}

impl Response {
    /// Its body; it must have succeeded.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }
}

impl Team {
    pub fn on_sqlite() -> Self {
        Self { world: World::default(), postgres: None, database: String::new() }
    }

    /// None if PostgreSQL is not installed.
    pub fn on_postgres() -> Option<Self> {
        let postgres = Postgres::start()?;
        Some(Self { world: World::default(), database: postgres.url(), postgres: Some(postgres) })
    }

    /// On the server's machine.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.world.command(args);
        command.env("PLANSEAT_DATABASE", &self.database);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args), b"")
    }

    pub fn node(&self) -> Node {
        self.node_with(&["--public-url", "http://127.0.0.1:0"])
    }

    pub fn node_with(&self, flags: &[&str]) -> Node {
        let log = self.world.folder.join(format!("{:x}.log", rand::random::<u32>()));
        let mut command = self.command(&["serve", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"]);
        let mut child = command
            .args(flags)
            .stdout(Stdio::piped())
            .stderr(fs::File::create(&log).unwrap())
            .spawn()
            .unwrap();
        let line = BufReader::new(child.stdout.take().unwrap()).lines().next();
        let mut node = Node { child, url: String::new(), metrics: String::new(), log };
        let line = Started(line.unwrap_or_else(|| panic!("{}", node.log())).unwrap().parse().unwrap());
        (node.url, node.metrics) = (line.field("url").into(), line.field("metrics").into());
        node
    }

    /// A new token, for a user who is added if need be.
    pub fn token(&self, name: &str) -> String {
        self.run(&["user", "add", name, "--json"]).json()["token"].as_str().unwrap().into()
    }

    pub fn member(&self, name: &str, node: &Node) -> Member {
        let member = Member { world: World::default(), name: name.into(), token: self.token(name) };
        member.log_in(&node.url).text();
        member
    }
}

impl Node {
    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn ask(&self, token: &str, request: &str, body: Value) -> Response {
        let headers = [("Authorization", &*format!("Bearer {token}")), ("Content-Type", "application/json")];
        http(&self.url, request, &headers, body.to_string().as_bytes())
    }

    /// The URL that a [`Person`] with this token joins by.
    pub fn page(&self, artifact: &str, token: &str) -> String {
        format!("{}/p/{artifact}#token={token}", self.url)
    }

    pub fn metric(&self, name: &str) -> f64 {
        let all = http(&self.metrics, "GET /metrics", &[], b"").body;
        let line = all.lines().find_map(|line| line.strip_prefix(&format!("planseat_{name} ")));
        line.unwrap_or_else(|| panic!("no {name} in {all}")).parse().unwrap()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Member {
    pub fn log_in(&self, url: &str) -> Ran {
        Ran::of(&mut self.world.command(&["login", url, "--token", "-"]), self.token.as_bytes())
    }

    /// Writes `plan.md`, and seats an agent at it on this node.
    #[track_caller]
    pub fn start(&self, node: &Node, draft: &str, flags: &[&str]) -> Started {
        self.world.write("plan.md", draft);
        self.world.start_again(&[&["--server", &node.url], flags].concat())
    }

    /// A new plan with no seat. Gives its id.
    pub fn create(&self, node: &Node, text: &str) -> String {
        let request = json!({ "draft": { "text": text, "source": {} }, "splice": false, "continues": false, "agent": "A" });
        node.ask(&self.token, "POST /api/captures", request).json()["artifact"].as_str().unwrap().into()
    }

    pub fn join(&self, node: &Node, artifact: &str) -> Person {
        Person::join(&node.page(artifact, &self.token))
    }

    /// With no `access`, takes the share away.
    pub fn share(&self, node: &Node, artifact: &str, name: &str, access: Option<&str>) {
        let share = json!({ "with": "user", "name": name, "access": access });
        node.ask(&self.token, &format!("POST /api/plans/{artifact}/sharing"), share).json();
    }
}

//! A real PostgreSQL of a test's own, on loopback in a temporary folder.

use std::{
    fs,
    io::Write,
    net::TcpListener,
    os::unix::{
        fs::{MetadataExt, PermissionsExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use tempfile::TempDir;

use crate::{Ran, eventually, signal};

/// Dropping it stops it.
pub struct Postgres {
    programs: PathBuf,
    folder: TempDir,
    /// It refuses to run as root.
    user: Option<(u32, u32)>,
    port: u16,
    server: Option<Child>,
}

/// A PgBouncer in session mode. Dropping it stops it.
pub struct PgBouncer {
    pub url: String,
    _process: Killed,
}

/// A process that is killed when this is dropped.
pub struct Killed(pub Child);

impl Drop for Killed {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// On the path, or where Debian keeps them.
fn programs() -> Option<PathBuf> {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let path = std::env::var_os("PATH").unwrap_or_default();
    (std::env::split_paths(&path).chain(debian.map(|version| version.path().join("bin"))))
        .find_map(|folder| Some(folder.join("initdb").canonicalize().ok()?.parent()?.into()))
}

/// Says that the test is skipped if it is missing, or fails with `PLANSEAT_REQUIRE_POSTGRES=1`.
fn installed(name: &str, found: Option<PathBuf>) -> Option<PathBuf> {
    if found.is_none() {
        assert!(std::env::var("PLANSEAT_REQUIRE_POSTGRES").as_deref() != Ok("1"), "{name} is missing");
        // `eprintln!` would be captured, and shown only for a failure.
        let thread = std::thread::current();
        let test = thread.name().unwrap_or("a test");
        let _ = writeln!(std::io::stderr(), "skipped {test}: {name} is not installed");
    }
    found
}

fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn id_of_postgres(flag: &str) -> u32 {
    Ran::of(Command::new("id").args([flag, "postgres"]), b"").text().trim().parse().unwrap()
}

impl Postgres {
    /// None if PostgreSQL is not installed, unless `PLANSEAT_REQUIRE_POSTGRES=1`.
    pub fn start() -> Option<Self> {
        let programs = installed("PostgreSQL", programs())?;
        let folder = TempDir::new().unwrap();
        let is_root = folder.path().metadata().unwrap().uid() == 0;
        let user = is_root.then(|| (id_of_postgres("-u"), id_of_postgres("-g")));
        let mut postgres = Self { programs, folder, user, port: free_port(), server: None };
        postgres.hand_over(postgres.folder.path());
        let flags = ["-D", "data", "-U", "planseat", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"];
        Ran::of(postgres.program("initdb").args(flags), b"").text();
        // Another test may take the port first.
        let started = (0..5).any(|_| {
            postgres.port = free_port();
            postgres.launch()
        });
        assert!(started, "{}", postgres.log());
        Some(postgres)
    }

    fn hand_over(&self, path: &Path) {
        self.user.into_iter().for_each(|(user, group)| chown(path, Some(user), Some(group)).unwrap());
    }

    fn program(&self, name: impl AsRef<Path>) -> Command {
        let mut command = Command::new(self.programs.join(name));
        command
            .current_dir(self.folder.path())
            .env("PGHOST", "127.0.0.1")
            .env("PGPORT", self.port.to_string());
        command.env("PGUSER", "planseat").env("PGDATABASE", "postgres");
        if let Some((user, group)) = self.user {
            command.uid(user).gid(group);
        }
        command
    }

    fn launch(&mut self) -> bool {
        let log = fs::File::create(self.folder.path().join("log")).unwrap();
        let mut command = self.program("postgres");
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", ""]).stdout(Stdio::null()).stderr(log);
        self.server = Some(command.spawn().unwrap());
        eventually("PostgreSQL to start", || {
            if self.server.take_if(|server| server.try_wait().unwrap().is_some()).is_some() {
                return Some(false);
            }
            self.log().contains("ready to accept connections").then_some(true)
        })
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn url(&self) -> String {
        format!("postgres://planseat@127.0.0.1:{}/postgres", self.port)
    }

    pub fn pid(&self) -> u32 {
        self.server.as_ref().unwrap().id()
    }

    #[track_caller]
    pub fn query(&self, sql: &str) -> String {
        Ran::of(self.program("psql").args(["-X", "-tA", "-c", sql]), b"").text().trim().into()
    }

    pub fn psql_connects(&self, url: &str) -> bool {
        // As the test's own user, who can read the files that the URL names.
        let mut psql = Command::new(self.programs.join("psql"));
        Ran::of(psql.env("HOME", self.folder.path()).args(["-X", "-c", "SELECT", url]), b"").status == 0
    }

    /// Runs it in a transaction that stays open, with its locks, until the result is dropped.
    pub fn hold(&self, sql: &str) -> Killed {
        let mut psql = self.program("psql");
        let mut psql = Killed(psql.arg("-X").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap());
        writeln!(psql.0.stdin.as_mut().unwrap(), "BEGIN; {sql}; SELECT 'held';").unwrap();
        let held =
            "SELECT count(*) FROM pg_stat_activity WHERE state = 'idle in transaction' AND query ~ 'held'";
        eventually("the lock", || (self.query(held) == "1").then_some(()));
        psql
    }

    /// None if PgBouncer is not installed, unless `PLANSEAT_REQUIRE_POSTGRES=1`.
    pub fn pgbouncer(&self) -> Option<PgBouncer> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).chain(["/usr/sbin".into()]);
        let program = installed("PgBouncer", folders.map(|it| it.join("pgbouncer")).find(|it| it.is_file()))?;
        // Another test may take the port first.
        Some(eventually("a free port for PgBouncer", || self.launch_pgbouncer(&program, free_port())))
    }

    fn launch_pgbouncer(&self, program: &Path, port: u16) -> Option<PgBouncer> {
        let settings = format!(
            "[databases]\npostgres = host=127.0.0.1 port={} user=planseat\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = session\ndefault_pool_size = 30\n",
            self.port
        );
        let [file, log] = ["pgbouncer.ini", "pgbouncer.log"].map(|name| self.folder.path().join(name));
        fs::write(&file, settings).unwrap();
        self.hand_over(&file);
        let mut command = self.program(program);
        let mut process = Killed(command.arg(file).stderr(fs::File::create(&log).unwrap()).spawn().unwrap());
        let is_up = eventually("PgBouncer to start", || match process.0.try_wait().unwrap() {
            Some(_) => Some(false),
            None => fs::read_to_string(&log).unwrap().contains("process up").then_some(true),
        });
        is_up.then(|| PgBouncer {
            url: format!("postgres://planseat@127.0.0.1:{port}/postgres"),
            _process: process,
        })
    }

    /// With no shutdown checkpoint, so that the next start recovers as after a crash.
    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            signal("QUIT", server.id());
            server.wait().unwrap();
        }
    }

    pub fn resume(&mut self) {
        // For a moment another test's outgoing connection may hold the port.
        eventually("PostgreSQL to start again", || self.launch().then_some(()));
    }

    /// From now on it takes only TLS connections. Both are PEM.
    pub fn demand_tls(&mut self, certificate: &str, key: &str) {
        self.stop();
        let access = "hostssl all all 127.0.0.1/32 trust";
        let files = [
            ("server.crt", certificate),
            ("server.key", key),
            ("pg_hba.conf", access),
            ("postgresql.auto.conf", "ssl=on"),
        ];
        for (name, content) in files {
            let path = self.folder.path().join("data").join(name);
            fs::write(&path, content).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
            self.hand_over(&path);
        }
        self.resume();
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

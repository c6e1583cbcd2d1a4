//! What a browser is given, and that no other user can get a token by it.

#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::Command,
    time::SystemTime,
};

use planseat_tests::{Ran, Started, World, eventually, signal};

const START: &[&str] = &["start", "--file", "plan.md", "--detach"];

/// Writes a browser that notes its arguments and never ends.
fn install_browser(world: &World, name: &str) -> std::path::PathBuf {
    world.write("plan.md", "text");
    let browser =
        world.write(name, "#!/bin/sh\necho \"$$ $*\" > seen.tmp; mv seen.tmp seen; exec sleep 600\n");
    fs::set_permissions(&browser, fs::Permissions::from_mode(0o755)).unwrap();
    browser
}

fn opening(world: &World, args: &[&str]) -> Command {
    let mut command = world.command(args);
    for variable in
        ["PLANSEAT_NO_OPEN", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY", "BROWSER", "WSL_DISTRO_NAME"]
    {
        command.env_remove(variable);
    }
    command
}

fn link_given(world: &World) -> String {
    let seen = eventually("the browser", || fs::read_to_string(world.folder.join("seen")).ok());
    fs::remove_file(world.folder.join("seen")).unwrap();
    let (pid, link) = seen.trim().split_once(' ').unwrap();
    signal("KILL", pid.parse().unwrap());
    link.into()
}

fn host_and_request(link: &str) -> (&str, String) {
    let (host, path) = link.strip_prefix("http://").unwrap().split_once('/').unwrap();
    (host, format!("GET /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n"))
}

/// Where the link leads.
fn follow(link: &str) -> Option<String> {
    let ((host, request), mut answer) = (host_and_request(link), String::new());
    let mut socket = TcpStream::connect(host).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    socket.read_to_string(&mut answer).unwrap();
    answer.lines().find_map(|line| Some(format!("http://{host}{}", line.strip_prefix("location: ")?)))
}

#[test]
fn the_browser_gets_a_link_that_holds_no_token_needs_no_file_and_works_once() {
    let world = World::default();
    let browser = install_browser(&world, "browser");
    for args in [START, &["open", "--json"], &["open", "--json", "plan.md"]] {
        let printed = Started(Ran::of(opening(&world, args).env("BROWSER", &browser), b"").json());
        let (link, url) = (link_given(&world), printed.field("url"));
        assert!(!link.contains(url.split_once("#token=").unwrap().1), "{link}");
        assert_eq!((follow(&link).as_deref(), follow(&link)), (Some(url), None));
    }
    assert!(
        fs::read_dir(&world.home).unwrap().all(|it| !it.unwrap().path().to_string_lossy().ends_with(".html"))
    );
}

#[test]
fn another_user_who_reads_the_link_first_gets_nothing() {
    let world = World::default();
    let browser = install_browser(&world, "browser");
    let started = Started(Ran::of(opening(&world, START).env("BROWSER", browser), b"").json());
    let link = link_given(&world);
    let (host, request) = host_and_request(&link);
    let script = format!("exec 3<>/dev/tcp/{}; printf %s \"$0\" >&3; cat <&3", host.replace(':', "/"));
    match Command::new("bash").args(["-c", &script, &request]).current_dir("/").uid(65_534).output() {
        Ok(answer) => assert!(answer.stdout.starts_with(b"HTTP/1.1 404"), "{answer:?}"),
        Err(cause) => eprintln!("skipped: only root can be another user: {cause}"),
    }
    assert_eq!(follow(&link).as_deref(), Some(started.field("url")));
}

#[test]
fn in_wsl_the_hosts_browser_is_opened() {
    let world = World::default();
    install_browser(&world, "windows/explorer.exe");
    let path = format!("{}/windows:{}", world.folder.display(), std::env::var("PATH").unwrap());
    let started =
        Ran::of(opening(&world, START).env("WSL_DISTRO_NAME", "Debian").env("PATH", path), b"").json();
    assert_eq!(follow(&link_given(&world)).as_deref(), started["url"].as_str());
}

#[test]
fn the_url_is_printed_without_a_browser_and_old_redirects_are_removed() {
    let world = World::default();
    world.write("plan.md", "text");
    let fresh = world.write("../home/open-fresh.html", "token");
    for args in [START, &["open", "--json"]] {
        let old = world.write("../home/open-old.html", "token");
        fs::File::options().write(true).open(&old).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        let printed = Ran::of(opening(&world, args).env("BROWSER", "/no/such/browser"), b"").json();
        assert!(printed["url"].is_string() && !old.exists() && fresh.exists());
    }
}

//! Opens a page in the user's browser.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use planseat_plan::wire::NewPageLink;

use crate::{Home, channel::Announcement, file, platform};

const LINK_TIMEOUT: Duration = Duration::from_secs(2);
/// By now a browser has read its redirect, or never will.
const REDIRECT_LIFETIME: Duration = Duration::from_secs(120);

/// Whether the user wants a browser opened, as far as the environment says.
pub fn is_wanted() -> bool {
    unwanted_by().is_none()
}

fn is_set(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0")
}

fn unwanted_by() -> Option<&'static str> {
    ["PLANSEAT_NO_OPEN", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"].into_iter().find(|name| is_set(name))
}

/// What would open a page, or why nothing would.
pub enum Opener {
    Program(PathBuf),
    /// This variable says not to.
    Unwanted(&'static str),
    NoDisplay,
    Missing(&'static str),
    /// The value of `BROWSER`.
    WrongVariable(String),
}

pub fn opener() -> Opener {
    let found = commands().into_iter().flatten().find_map(|words| which::which(words.first()?).ok());
    let has_display =
        !cfg!(target_os = "linux") || is_wsl() || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY");
    match (unwanted_by(), chosen_browser(), found) {
        (Some(variable), ..) => Opener::Unwanted(variable),
        (None, Some(value), None) => Opener::WrongVariable(value),
        (None, None, _) if !has_display => Opener::NoDisplay,
        (None, None, None) => Opener::Missing(platform::BROWSER_OPENER),
        (None, _, Some(program)) => Opener::Program(program),
    }
}

fn chosen_browser() -> Option<String> {
    std::env::var("BROWSER").ok().filter(|browser| !browser.trim().is_empty())
}

/// Never waits for the browser, and never fails: the URL has been printed anyway.
pub async fn open(home: &Home, url: &str) -> Option<()> {
    remove_old_redirects(home);
    // Any user can read a process's arguments, and secrets are in the fragment.
    let target = match url.contains('#') {
        true => one_time_link(home, url).await.or_else(|| redirect_file(home, url))?,
        false => url.into(),
    };
    commands()?.iter().find_map(|words| {
        let mut browser = tokio::process::Command::new(words.first()?);
        browser
            .args(&words[1..])
            .arg(&target)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        platform::apart(&mut browser).spawn().ok().map(drop)
    })
}

/// What to try, in order.
fn commands() -> Option<Vec<Vec<String>>> {
    let mut words = match chosen_browser() {
        Some(program) if Path::new(&program).is_file() => vec![program],
        Some(list) => shlex::split(list.split(':').next()?)?,
        None => {
            let on_host = if is_wsl() { &["wslview", "explorer.exe"][..] } else { &[] };
            let openers = on_host.iter().chain([&platform::BROWSER_OPENER]);
            return Some(openers.map(|opener| vec![opener.to_string()]).collect());
        }
    };
    words.retain(|word| word != "%s");
    Some(vec![words])
}

/// A harness may leave the variable out of its tools' environment.
fn is_wsl() -> bool {
    std::env::var_os("WSL_DISTRO_NAME").is_some() || Path::new("/proc/sys/fs/binfmt_misc/WSLInterop").exists()
}

/// It needs no file, which a browser in a snap, a flatpak or on WSL's host could not read.
async fn one_time_link(home: &Home, url: &str) -> Option<String> {
    let channel = Announcement::find(home)?.client().ok()?;
    let wanted = NewPageLink { page: url.strip_prefix(&channel.url)?.into(), from_host: is_wsl() };
    let path: String =
        tokio::time::timeout(LINK_TIMEOUT, channel.post("/api/page-links", &wanted)).await.ok()?.ok()?;
    Some(format!("{}{path}", channel.url))
}

/// For a team server's sign-in, and for systems on which the channel cannot keep a link to one user.
fn redirect_file(home: &Home, url: &str) -> Option<String> {
    let (redirect, path) = home.open(&format!("open-{}.html", crate::random_token())).ok()?;
    let url = url.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    let html = format!(
        "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url={url}\"><a href=\"{url}\">Open Planseat</a>\n"
    );
    file::rewrite(&redirect, &html).ok()?;
    Some(reqwest::Url::from_file_path(path).ok()?.into())
}

/// They hold tokens.
pub(crate) fn remove_old_redirects(home: &Home) {
    for entry in fs::read_dir(home.folder()).into_iter().flatten().flatten() {
        let is_redirect = entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with("open-") && name.ends_with(".html"));
        let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        if is_redirect && age().is_some_and(|age| age > REDIRECT_LIFETIME) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

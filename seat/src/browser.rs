//! Opens a page in the user's browser.

use std::process::Stdio;

use crate::{Home, file, platform};

/// Whether the user wants a browser opened, as far as the environment says.
pub fn is_wanted() -> bool {
    let set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty() && value != "0");
    !["PLANSEAT_NO_OPEN", "SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"].into_iter().any(set)
}

/// Never waits, and never fails: the URL has been printed anyway. Any user can read a process's
/// arguments, so the browser is given a private file that redirects to the URL and its token.
pub fn open(home: &Home, name: &str, url: &str) -> Option<()> {
    let (redirect, path) = home.open(&format!("open-{name}.html")).ok()?;
    let url = url.replace('&', "&amp;").replace('"', "&quot;").replace('<', "&lt;");
    let html = format!(
        "<!doctype html><meta http-equiv=\"refresh\" content=\"0;url={url}\"><a href=\"{url}\">Open Planseat</a>\n"
    );
    file::rewrite(&redirect, &html).ok()?;
    let target = reqwest::Url::from_file_path(path).ok()?;

    let chosen = std::env::var("BROWSER").ok().filter(|browser| !browser.trim().is_empty());
    let mut words = match chosen {
        Some(program) if std::path::Path::new(&program).is_file() => vec![program],
        Some(list) => shlex::split(list.split(':').next()?)?,
        None => vec![platform::BROWSER_OPENER.into()],
    };
    words.retain(|word| word != "%s");
    let mut browser = tokio::process::Command::new(words.first()?);
    browser
        .args(&words[1..])
        .arg(target.as_str())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    platform::apart(&mut browser).spawn().ok().map(drop)
}

//! A write never loses what someone else has saved.

#![cfg(unix)]
#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

use std::{
    fs::{self, OpenOptions, Permissions},
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
    path::Path,
};

use planseat_repo::write::write_if;

fn names_in(folder: &Path) -> Vec<String> {
    let mut names: Vec<String> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn only_the_expected_text_is_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.md");
    assert!(!write_if(&path, Some(b"old"), b"new").unwrap());
    assert!(write_if(&path, None, b"old").unwrap());
    assert!(!write_if(&path, None, b"new").unwrap());
    assert!(!write_if(&path, Some(b"other"), b"new").unwrap());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert!(write_if(&path, Some(b"old"), b"new").unwrap());
    assert_eq!((fs::read(&path).unwrap(), names_in(folder.path())), (b"new".into(), vec!["a.md".into()]));
}

#[test]
fn a_file_keeps_its_permissions_and_both_kinds_of_link() {
    let folder = tempfile::tempdir().unwrap();
    let [real, soft, hard] = ["real.md", "soft.md", "hard.md"].map(|name| folder.path().join(name));
    fs::write(&real, "one").unwrap();
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink("real.md", &soft).unwrap();
    assert!(write_if(&soft, Some(b"one"), b"two").unwrap());
    fs::hard_link(&real, &hard).unwrap();
    for (old, new) in [("two", "a longer text"), ("a longer text", "short")] {
        assert!(write_if(&soft, Some(old.as_bytes()), new.as_bytes()).unwrap());
        assert_eq!(fs::read_to_string(&hard).unwrap(), new);
    }
    assert!(soft.is_symlink());
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);

    fs::set_permissions(&real, Permissions::from_mode(0o440)).unwrap();
    assert!(write_if(&real, Some(b"short"), b"no").unwrap_err().to_string().contains("read-only"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_open_for_writing_is_not_taken_from_its_writer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.md");
    fs::write(&path, "one\n").unwrap();
    let mut writer = OpenOptions::new().append(true).open(&path).unwrap();
    assert!(write_if(&path, Some(b"one\n"), b"two\n").unwrap_err().to_string().contains("open for writing"));
    writer.write_all(b"late\n").unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "one\nlate\n");
}

#[cfg(target_os = "linux")]
#[test]
fn appends_that_race_with_writes_are_all_kept() {
    const EACH: usize = 300;
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.md");
    fs::write(&path, "# Written\n\n# Appended\n\n").unwrap();
    let (turn, turns) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        let path = &path;
        scope.spawn(move || {
            for number in turns {
                // Spread over the time that a write takes.
                (0..number * 300).for_each(|_| std::hint::spin_loop());
                let mut file = OpenOptions::new().append(true).open(path).unwrap();
                file.write_all(format!("- a{number}\n").as_bytes()).unwrap();
            }
        });
        for number in 0..EACH {
            turn.send(number).unwrap();
            loop {
                let old = fs::read_to_string(path).unwrap();
                let new = old.replace("# Appended", &format!("w{number}\n\n# Appended"));
                if old.contains(&format!("w{number}\n"))
                    || write_if(path, Some(old.as_bytes()), new.as_bytes()).unwrap()
                {
                    break;
                }
            }
        }
        drop(turn);
    });
    let text = fs::read_to_string(&path).unwrap();
    for line in (0..EACH).flat_map(|number| [format!("a{number}\n"), format!("w{number}\n")]) {
        assert_eq!(text.matches(&line).count(), 1, "{line}");
    }
    assert_eq!(names_in(folder.path()), ["a.md"]);
}

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use planseat_tests::eventually;

use crate::Scene;

impl Scene {
    /// Gives the place where the file's markdown looks for it.
    fn paste(&mut self, content: &str) -> PathBuf {
        let name = self.started.pasted(content);
        self.person.type_after("## Approach", &format!(" ![]({name})"));
        self.world.folder.join("docs/plans").join(name)
    }
}

#[test]
fn a_pasted_image_is_saved_beside_the_file_and_one_in_a_message_is_not() {
    let mut scene = Scene::new();
    let path = scene.paste("GIF89a plan");
    assert_eq!(eventually("the image", || fs::read_to_string(&path).ok()), "GIF89a plan");
    scene.person.assign("q1", &format!("![]({})", scene.started.pasted("GIF89a message")));
    let images = scene.world.next_signal()["images"].take();
    assert!(images.as_array().unwrap().iter().any(|image| image["path"].as_str() == path.to_str()));
    assert_eq!(scene.shell("git status --porcelain -uall").matches("pasted").count(), 1);
}

#[test]
fn an_image_is_never_saved_over_a_file_or_through_a_link() {
    let mut scene = Scene::new();
    let beside = |content: &str| format!("docs/plans/{}", scene.started.pasted(content));
    let taken = scene.world.write(&beside("GIF89a one"), "mine");
    let outside = scene.world.write("../outside/kept", "").with_file_name("");
    symlink(outside.join("new.gif"), scene.world.folder.join(beside("GIF89a two"))).unwrap();
    scene.paste("GIF89a one");
    scene.paste("GIF89a two");
    scene.world.read();
    assert_eq!(fs::read_to_string(taken).unwrap(), "mine");

    scene.shell("rm -r docs/plans/images");
    for link in ["docs/plans/images", ".planseat.next"] {
        symlink(&outside, scene.world.folder.join(link)).unwrap();
    }
    scene.shell("rm -r .planseat && mv .planseat.next .planseat");
    scene.paste("GIF89a three");
    assert!(scene.world.read()["images"][0]["problem"].as_str().unwrap().ends_with("is a link"));
    assert_eq!(fs::read_dir(outside).unwrap().count(), 1);
}

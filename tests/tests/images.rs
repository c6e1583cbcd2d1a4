//! What `start` says about the images that a draft names.

use planseat_plan::image::PLAN_IMAGES;
use planseat_tests::World;
use serde_json::Value;

fn skipped(started: &Value) -> Vec<(&str, &str)> {
    let images = started["skipped_images"].as_array().into_iter().flatten();
    images.filter_map(|image| image["path"].as_str().zip(image["reason"].as_str())).collect()
}

#[test]
fn an_image_that_cannot_come_is_named_and_does_not_stop_the_plan() {
    let world = World::default();
    world.write("here.gif", "GIF89a");
    let started = world.start("![a](here.gif) ![b](gone.gif) ![c](https://a.example/far.gif)");
    assert_eq!(skipped(&started.0), [("gone.gif", "there is no such file")]);
}

#[test]
fn a_full_plan_takes_no_more_images_but_still_replaces_them() {
    let world = World::default();
    let names: Vec<String> = (0..=PLAN_IMAGES).map(|number| format!("{number:03}.gif")).collect();
    for name in &names {
        world.write(name, "GIF89a");
    }
    let draft: String = names.iter().map(|name| format!("![]({name})\n")).collect();
    let over = [("200.gif", "a plan may have 200 images, and 50 MB of them")];
    assert_eq!(skipped(&world.start(draft).0), over);

    world.run(&["stop"]).json();
    let resumed = world.start_again(&[]);
    assert_eq!(resumed.0["resumed"], true);
    assert_eq!(skipped(&resumed.0), over);
}

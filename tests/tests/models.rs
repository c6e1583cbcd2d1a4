//! `planseat models`, and what `start --model` makes of `config.toml`.

use std::fs;

use planseat_seat::model::Api;
use planseat_tests::{
    World,
    provider::{APIS, Provider},
};
use serde_json::{Value, json};

const FAST: &str = "[models.fast]\napi = \"ollama\"\nurl = \"http://models.example\"\nmodel = \"tiny\"\n";
const ADD: [&str; 9] =
    ["models", "add", "@big.v2", "--api", "anthropic", "--url", "https://a.example", "--model", "big"];

fn listed(world: &World) -> Value {
    world.run(&["models", "--json"]).json()["models"].take()
}

#[test]
fn adding_keeps_the_rest_of_the_file_and_replaces_only_when_forced() {
    let world = World::default();
    let mine = format!("# Mine.\ntheme = 'dark'\n\n{FAST}");
    let path = world.configure(&mine);
    world.run(&ADD).text();
    let added = "\n[models.\"big.v2\"]\napi = \"anthropic\"\nurl = \"https://a.example\"\nmodel = \"big\"\n";
    assert_eq!(fs::read_to_string(&path).unwrap(), mine.clone() + added);

    world.run(&ADD).refused("INVALID_INPUT", 2);
    world.run(&[&ADD[..], &["--force", "--key-env", "UNSET_KEY"]].concat()).text();
    assert_eq!(fs::read_to_string(&path).unwrap(), mine + added + "key_env = \"UNSET_KEY\"\n");
    let listing = world.run(&["models"]);
    assert!(listing.text().contains("@big.v2  anthropic  https://a.example  big  (UNSET_KEY is not set)"));
}

#[test]
fn adding_keeps_a_bom_and_crlf() {
    let world = World::default();
    let mine = format!("\u{feff}{}", FAST.replace('\n', "\r\n"));
    let path = world.configure(&mine);
    world.run(&ADD).text();
    let now = fs::read_to_string(path).unwrap();
    assert!(now.starts_with(&mine) && now.ends_with("model = \"big\"\r\n"), "{now:?}");
}

#[test]
fn the_first_alias_makes_a_private_file() {
    let world = World::default();
    assert!(world.run(&["models"]).text().contains("planseat models add"));
    world.run(&ADD).text();
    assert_eq!(listed(&world)[0]["name"], "@big.v2");
    #[cfg(unix)]
    for path in [world.home.join("config.toml"), world.home.clone()] {
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o077, 0);
    }
}

#[test]
fn the_file_is_read_however_it_was_saved_or_spelled() {
    let world = World::default();
    let windows = format!("\u{feff}{}", FAST.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let inline =
        "models = { \"@fast\" = { api = 'ollama', url = 'http://models.example?key=1', model = 'tiny' } }";
    let fast = json!({"name": "@fast", "api": "ollama", "url": "http://models.example", "model": "tiny", "problem": null});
    for content in [windows.into_bytes(), utf16, inline.into()] {
        world.configure(content);
        assert_eq!(listed(&world), json!([fast]));
        world.run(&ADD).text();
        assert_eq!(listed(&world).as_array().unwrap().len(), 2);
    }
}

#[test]
fn one_faulty_alias_does_not_stop_another() {
    let world = World::default();
    world.configure(format!("{FAST}[models.odd]\napi = \"gopher\"\n"));
    assert!(listed(&world)[1]["problem"].as_str().unwrap().contains("mistral-fim"));
    world.write("plan.md", "Plan");
    assert_eq!(world.start_again(&["--model", "fast"]).0["event"], "started");
}

#[test]
fn a_model_that_cannot_be_used_stops_start_before_anything_is_made() {
    const PASTED: &str = "gsk_4f9a1c7e2b8d60354f9a1c7e2b8d6035";
    let world = World::default();
    world.write("plan.md", "Plan");
    // A project's own file is never a source of aliases.
    world.write("config.toml", FAST);
    for (config, cause) in [
        (String::new(), "planseat models add @fast"),
        (FAST.replace("fast", "quick"), "@quick"),
        (format!("{FAST}key_env = \"UNSET_KEY\""), "UNSET_KEY is not set; export"),
        (format!("{FAST}key_env = \"{PASTED}\""), "`key_env` names is not set"),
        (format!("{FAST}key_env = \"sk-{PASTED}\""), "not the key"),
        (format!("{FAST}key = \"{PASTED}\""), "unknown field `key`"),
        (format!("{FAST}key_env = {PASTED}"), "line 5"),
        (format!("{FAST}timeout = 0"), "timeout"),
        (FAST.replace("http://", ""), "http://"),
        (FAST.replace("http://", &format!("http://me:{PASTED}@")), "password"),
        (FAST.replace("model = \"tiny\"", ""), "`model` is missing"),
        (format!("[models]\nfast = \"{PASTED}\""), "not a table"),
        ("\0".into(), "encoding"),
    ] {
        world.configure(config);
        for detach in [&[][..], &["--detach"]] {
            let start = world.run(&[&["start", "--file", "plan.md", "--model", "@fast"], detach].concat());
            let error = start.refused("INVALID_INPUT", 2).to_string();
            assert!(error.contains(cause) && !error.contains(PASTED), "{error}");
        }
    }
    assert!(world.channel().is_none() && !world.folder.join("plan.collab.json").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_test_shows_the_ghost_and_its_time() {
    let (mut provider, world) = (Provider::start().await, World::default());
    for api in APIS {
        world.configure(provider.config(api));
        let trial = world.spawn(&["models", "test", "@fast", "--json"]);
        provider.next().await.answer(api, " orders table. Then");
        let report = trial.line();
        assert_eq!(report["text"], " orders table.");
        assert!(report["first_token_ms"].as_u64().unwrap() <= report["whole_ms"].as_u64().unwrap());
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_failed_test_gives_the_providers_own_words() {
    let (mut provider, world) = (Provider::start().await, World::default());
    world.configure(provider.config(Api::Ollama));
    let answer = tokio::spawn(async move {
        provider.next().await.refuse(404, &[], json!({"error": "model 'tiny' not found"}));
        provider
    });
    let error = world.run(&["models", "test", "fast"]).refused("MODEL_FAILED", 1);
    assert_eq!(error["message"], "@fast: no such model or address (HTTP 404): model 'tiny' not found");
    answer.await.unwrap();
}

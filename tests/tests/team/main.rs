//! The team server, through the real binary, on SQLite and on a real PostgreSQL.

#![expect(clippy::unwrap_used, reason = "a panic is how a test fails")]

/// Runs each of these functions as two tests, one on each store.
macro_rules! on_both_stores {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(planseat_tests::Team::on_sqlite());
            })*
        }
        mod postgres {
            $(#[test]
            fn $test() {
                planseat_tests::Team::on_postgres().into_iter().for_each(super::$test);
            })*
        }
    };
}

mod accounts;
mod agents;
mod balancer;
mod delivery;
mod files;
mod nodes;
mod operation;
mod pooler;
mod roles;
mod store;
mod tls;
mod typist;
mod waits;

use planseat_tests::Person;
use serde_json::{Value, json};

/// The code with which a join is refused.
#[track_caller]
fn refusal_of_join(url: &str, fields: Value) -> Value {
    let mut person = Person::connect(url);
    person.send_join(fields);
    let answer = person.receive().unwrap();
    assert_eq!((&answer["type"], person.receive()), (&json!("error"), None), "{answer}");
    answer["code"].clone()
}

/// Reads until the server closes the socket, and gives the code of its last word, if it had one.
fn last_word(person: &mut Person) -> Value {
    std::iter::from_fn(|| person.receive()).last().unwrap_or_default()["code"].take()
}

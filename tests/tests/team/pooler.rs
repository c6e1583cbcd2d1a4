//! The settings of a node's connections, made directly and through PgBouncer.

use planseat_tests::{Team, eventually};

/// From now on, each new account notes the settings of the session that added it.
const NOTE_SETTINGS: &str = "
    CREATE TABLE noted (settings TEXT);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO noted VALUES (current_setting('lock_timeout') || ' ' || current_setting('statement_timeout'));
        RETURN NEW;
    END $$;
    CREATE TRIGGER note AFTER INSERT ON accounts FOR EACH ROW EXECUTE FUNCTION note()";

fn settings_of_a_session(team: &Team) -> String {
    let postgres = team.postgres.as_ref().unwrap();
    postgres.query(NOTE_SETTINGS);
    team.token("newcomer");
    postgres.query("SELECT settings FROM noted")
}

#[test]
fn two_nodes_a_backup_and_a_restore_work_through_pgbouncer_in_session_mode() {
    let Some(mut team) = Team::on_postgres() else { return };
    let Some(pooler) = team.postgres.as_ref().unwrap().pgbouncer() else { return };
    team.database = pooler.url.clone();
    let (one, two) = (team.node(), team.node());
    eventually("the nodes to meet", || (one.metric("other_nodes") == 1.0).then_some(()));
    let ada = team.member("ada", &one);
    let artifact = &ada.create(&one, "text");
    let (mut here, mut there) = (ada.join(&one, artifact), ada.join(&two, artifact));
    here.edit([0, 0], "pooled ");
    there.wait_for_type("op");
    drop((one, two));
    team.run(&["backup", "all"]).json();
    team.run(&["restore", "all", "--replace"]).json();
    assert_eq!(ada.join(&team.node(), artifact).text(), "pooled text");
    assert_eq!(settings_of_a_session(&team), "8s 30s");
}

#[test]
fn an_option_in_the_url_stands_over_the_nodes_own_setting() {
    let Some(mut team) = Team::on_postgres() else { return };
    team.database += "?options=-c%20lock_timeout%3D20s";
    team.token("ada");
    assert_eq!(settings_of_a_session(&team), "20s 30s");
}

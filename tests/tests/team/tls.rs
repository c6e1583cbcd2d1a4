//! TLS from a seat to the proxy, and from a node to Postgres.

use std::sync::Arc;

use planseat_seat::channel::Server;
use planseat_tests::{Person, Ran, Team, World};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedKey, DnType, IsCa, Issuer, KeyPair, date_time_ymd,
    generate_simple_self_signed,
};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{ServerConfig, crypto::ring, pki_types::PrivateKeyDer},
};

fn certificate() -> CertifiedKey<KeyPair> {
    generate_simple_self_signed(["127.0.0.1".into()]).unwrap()
}

async fn proxy(listener: TcpListener, acceptor: TlsAcceptor, node: String) {
    while let Ok((client, _)) = listener.accept().await {
        let (acceptor, node) = (acceptor.clone(), node.clone());
        tokio::spawn(async move {
            let mut client = acceptor.accept(client).await?;
            tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(node).await?).await
        });
    }
}

#[test]
fn a_seat_speaks_wss_to_a_proxy_whose_certificate_it_trusts() {
    let (runtime, team, laptop) =
        (tokio::runtime::Runtime::new().unwrap(), Team::on_sqlite(), World::default());
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("https://{}", listener.local_addr().unwrap());
    let node = team.node_with(&["--public-url", &url]);
    let CertifiedKey { cert, signing_key } = certificate();
    let key = PrivateKeyDer::Pkcs8(signing_key.serialize_der().into());
    #[allow(deprecated, reason = "it is the provider that the binary uses")]
    let config = ServerConfig::builder_with_provider(ring::default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![cert.der().clone()], key)
        .unwrap();
    runtime.spawn(proxy(listener, Arc::new(config).into(), node.url.replace("http://", "")));

    let added = team.run(&["user", "add", "ada", "--json"]).json();
    let run = |trusted: String, args: &[&str]| {
        Ran::of(laptop.command(args).env("SSL_CERT_FILE", laptop.write("trusted.pem", trusted)), b"")
    };
    let login = ["login", added["link"].as_str().unwrap()];
    run(certificate().cert.pem(), &login).refused("NO_CHANNEL", 3);
    run(cert.pem(), &login).text();
    laptop.write("plan.md", "Use Redis.");
    let started = run(cert.pem(), &["start", "--file", "plan.md", "--server", &url, "--detach"]).json();
    let mut person =
        Person::join(&node.page(started["artifact"].as_str().unwrap(), added["token"].as_str().unwrap()));
    person.ask("q", "Redis", "Why?");
    assert_eq!(laptop.next_signal()["context"]["quote"], "Redis");
}

#[test]
fn another_machine_is_never_spoken_to_in_the_clear() {
    let accepted = [
        "https://plans.example/p/x",
        "http://localhost:1",
        "http://plans.example",
        "ws://localhost",
        "plans",
    ]
    .map(|url| Server::parse(url).is_ok());
    assert_eq!(accepted, [true, true, false, false, false]);
}

#[test]
fn a_node_reaches_postgres_by_tls_and_checks_its_certificate() {
    let Some(mut team) = Team::on_postgres() else { return };
    let CertifiedKey { cert, signing_key } = certificate();
    team.postgres.as_mut().unwrap().demand_tls(&cert.pem(), &signing_key.serialize_pem());
    let trusting = |name, pem: String| {
        format!("{}?sslrootcert={}", team.database, team.world.write(name, pem).display())
    };
    let (right, wrong) = (trusting("right.pem", cert.pem()), trusting("wrong.pem", certificate().cert.pem()));
    for refused in [&team.database, &wrong, &format!("{}?sslmode=require", team.database)] {
        team.run(&["user", "list", "--database", refused]).refused("STORE_FAILED", 1);
    }
    team.database = right;
    let node = team.node();
    let ada = team.member("ada", &node);
    assert_eq!(ada.join(&node, &ada.create(&node, "text")).text(), "text");
}

/// As `openssl req -x509 -subj /CN=NAME` makes it: an authority, with no name but its subject's.
fn authority(name: &str) -> CertificateParams {
    let mut fields = CertificateParams::default();
    fields.distinguished_name.push(DnType::CommonName, name);
    fields.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    fields
}

#[test]
fn a_self_signed_certificate_in_sslrootcert_is_trusted_as_psql_trusts_it() {
    let Some(mut team) = Team::on_postgres() else { return };
    let (key, other_key) = (KeyPair::generate().unwrap(), KeyPair::generate().unwrap());
    let own = |fields: CertificateParams| fields.self_signed(&key).unwrap().pem();
    let (named, misnamed) = (own(authority("127.0.0.1")), own(authority("db.example")));
    let mut expired = authority("127.0.0.1");
    expired.not_after = date_time_ymd(2001, 1, 1);
    let expired = own(expired);
    let namesake = authority("127.0.0.1").self_signed(&other_key).unwrap().pem();
    let root = authority("Root").self_signed(&other_key).unwrap().pem();
    let signed = |host: &str| {
        let issuer = Issuer::new(authority("Root"), &other_key);
        CertificateParams::new([host.into()]).unwrap().signed_by(&key, &issuer).unwrap().pem()
    };
    for (served, trusted, mode, refusal) in [
        (&named, &named, "&sslmode=verify-full", None),
        (&named, &namesake, "&sslmode=require", Some("UnknownIssuer")),
        (&misnamed, &misnamed, "", None),
        (&misnamed, &misnamed, "&sslmode=verify-ca", None),
        (&misnamed, &misnamed, "&sslmode=verify-full", Some("not valid for name")),
        (&expired, &expired, "&sslmode=require", Some("Expired")),
        (&signed("127.0.0.1"), &root, "&sslmode=verify-full", None),
        (&signed("db.example"), &root, "&sslmode=verify-full", Some("not valid for name")),
    ] {
        let postgres = team.postgres.as_mut().unwrap();
        postgres.demand_tls(served, &key.serialize_pem());
        let url = format!(
            "{}?sslrootcert={}{mode}",
            team.database,
            team.world.write("root.pem", trusted).display()
        );
        assert_eq!(postgres.psql_connects(&url), refusal.is_none(), "psql, {mode} {refusal:?}");
        let ran = team.run(&["user", "list", "--database", &url]);
        match refusal {
            None => assert!(ran.text().starts_with("NAME")),
            Some(cause) => {
                let error = ran.refused("STORE_FAILED", 1);
                assert!(error["message"].as_str().unwrap().contains(cause), "{error}");
            }
        }
    }
}

//! Where a Postgres is, and how the connection to it is secured.

use std::{net::IpAddr, sync::Arc, time::Duration};

use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres::{
    Config,
    config::{Host, SslMode},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{error::explain, limits::CONNECT_TIMEOUT, tls::RootCertVerifier};
use crate::store::error::StoreError;

const TCP_TIMEOUT: Duration = Duration::from_secs(5);

/// It holds a password, so it has no `Debug` or `Display`.
#[derive(Clone)]
pub struct PostgresUrl {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

fn invalid(cause: impl ToString) -> StoreError {
    StoreError::BadUrl(cause.to_string())
}

impl PostgresUrl {
    /// Takes libpq's URLs. Any host but this machine needs TLS unless `sslmode` says otherwise, and
    /// a certificate is always checked: against `sslrootcert`, or else the system's authorities.
    pub fn parse(url: &str) -> Result<Self, StoreError> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(invalid("it must begin with postgres://"));
        }
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut mode, mut authority, mut rest) = (None, None, Vec::new());
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            match url::form_urlencoded::parse(pair.as_bytes()).next() {
                Some((name, value)) if name == "sslmode" => mode = Some(value),
                Some((name, value)) if name == "sslrootcert" => authority = Some(value),
                _ => rest.push(pair),
            }
        }
        let mut config: Config =
            format!("{address}?{}", rest.join("&")).parse().map_err(|error| invalid(explain(&error)))?;
        let nearby = config.get_hostaddrs().iter().all(IpAddr::is_loopback)
            && config.get_hosts().iter().all(is_this_machine);
        config.ssl_mode(match mode.as_deref() {
            None if nearby && authority.is_none() => SslMode::Disable,
            Some("disable") => SslMode::Disable,
            Some("prefer") => SslMode::Prefer,
            None | Some("require" | "verify-ca" | "verify-full") => SslMode::Require,
            Some(other) => return Err(invalid(format!("{other:?} is not an sslmode"))),
        });
        config.application_name("planseat").connect_timeout(TCP_TIMEOUT);
        config.tcp_user_timeout(TCP_TIMEOUT).keepalives_idle(TCP_TIMEOUT).keepalives_interval(TCP_TIMEOUT);

        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_safe_default_protocol_versions()
            .map_err(invalid)?;
        let builder = match authority.as_deref().filter(|file| *file != "system") {
            Some(file) => {
                let verifier = RootCertVerifier::new(file, mode.as_deref() == Some("verify-full"), provider)?;
                builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier))
            }
            None if config.get_ssl_mode() == SslMode::Disable => {
                builder.with_root_certificates(RootCertStore::empty())
            }
            None => builder.with_platform_verifier().map_err(invalid)?,
        };
        Ok(Self { config, tls: MakeRustlsConnect::new(builder.with_no_client_auth()) })
    }

    pub(super) fn connect_timeout(&self) -> Duration {
        CONNECT_TIMEOUT * self.config.get_hosts().len().max(self.config.get_hostaddrs().len()).max(1) as u32
    }
}

fn is_this_machine(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => planseat_plan::wire::is_loopback(name),
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_by_default() {
        let mode = |url| PostgresUrl::parse(url).unwrap().config.get_ssl_mode();
        assert_eq!(mode("postgres://app@127.0.0.1/plans"), SslMode::Disable);
        assert_eq!(mode("postgres://app@db.example/plans"), SslMode::Require);
        assert_eq!(mode("postgres://app@localhost,db.example/plans"), SslMode::Require);
        assert_eq!(mode("postgres://app@localhost/plans?sslmode=verify-full"), SslMode::Require);
        assert_eq!(mode("postgres://app@db.example/plans?sslmode=disable"), SslMode::Disable);
    }

    #[test]
    fn a_bad_url_is_refused_without_its_password() {
        for url in ["mysql://app:hunter2@db/plans", "postgres://app:hunter2@db:port/plans"] {
            assert!(!PostgresUrl::parse(url).err().unwrap().to_string().contains("hunter2"));
        }
    }
}

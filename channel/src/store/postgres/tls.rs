//! Checks the certificate of a Postgres against those in `sslrootcert`.

use std::{net::IpAddr, sync::Arc};

use rustls::{
    CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_name,
    },
    crypto::CryptoProvider,
    pki_types::{CertificateDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use x509_cert::{
    Certificate, TbsCertificate,
    der::{Decode, oid::db},
};

use crate::store::error::StoreError;

/// Trusts a certificate that the file holds, and one that was signed by such a certificate.
///
/// The web's rules alone refuse the self-signed certificates that `openssl req -x509` makes, since
/// these call themselves authorities and name their host only in their subject.
#[derive(Debug)]
pub struct RootCertVerifier {
    listed: Vec<CertificateDer<'static>>,
    signed: Arc<WebPkiServerVerifier>,
    /// A listed certificate identifies its server, so its name matters only with `verify-full`.
    verify_full: bool,
}

impl RootCertVerifier {
    pub fn new(file: &str, verify_full: bool, provider: Arc<CryptoProvider>) -> Result<Self, StoreError> {
        let read = || -> Result<Self, Box<dyn std::error::Error>> {
            let listed = CertificateDer::pem_file_iter(file)?.collect::<Result<Vec<_>, _>>()?;
            let mut roots = RootCertStore::empty();
            listed.iter().try_for_each(|certificate| roots.add(certificate.clone()))?;
            let signed = WebPkiServerVerifier::builder_with_provider(roots.into(), provider).build()?;
            Ok(Self { listed, signed, verify_full })
        };
        read().map_err(|error| StoreError::BadUrl(format!("cannot read the certificates in {file}: {error}")))
    }

    fn check_listed(&self, der: &CertificateDer, host: &ServerName, now: UnixTime) -> Result<(), Error> {
        let fields = fields_of(der).ok_or(CertificateError::BadEncoding)?;
        if now.as_secs() < fields.validity.not_before.to_unix_duration().as_secs() {
            return Err(CertificateError::NotValidYet.into());
        }
        if now.as_secs() > fields.validity.not_after.to_unix_duration().as_secs() {
            return Err(CertificateError::Expired.into());
        }
        if !self.verify_full || is_named_by_subject(&fields, host) {
            return Ok(());
        }
        verify_server_name(&ParsedCertificate::try_from(der)?, host)
    }
}

fn fields_of(der: &CertificateDer) -> Option<TbsCertificate> {
    Certificate::from_der(der).ok().map(|certificate| certificate.tbs_certificate)
}

/// The common name counts only in a certificate that has no other names.
fn is_named_by_subject(fields: &TbsCertificate, host: &ServerName) -> bool {
    let host = match host {
        ServerName::IpAddress(address) => IpAddr::from(*address).to_string().into(),
        name => name.to_str(),
    };
    let mut subject = fields.subject.0.iter().flat_map(|part| part.0.iter());
    fields.extensions.iter().flatten().all(|it| it.extn_id != db::rfc5280::ID_CE_SUBJECT_ALT_NAME)
        && subject
            .any(|it| it.oid == db::rfc4519::CN && it.value.value().eq_ignore_ascii_case(host.as_bytes()))
}

impl ServerCertVerifier for RootCertVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.listed.iter().any(|listed| listed[..] == certificate[..]) {
            return self.check_listed(certificate, host, now).map(|()| ServerCertVerified::assertion());
        }
        self.signed.verify_server_cert(certificate, intermediates, host, ocsp, now).map_err(|error| {
            let is_self_signed = fields_of(certificate).is_some_and(|it| it.issuer == it.subject);
            if is_self_signed { CertificateError::UnknownIssuer.into() } else { error }
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signed.verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.signed.verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.signed.supported_verify_schemes()
    }
}

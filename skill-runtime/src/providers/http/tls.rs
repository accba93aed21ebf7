//! TLS, with the system's certificates.
//!
//! The program's default `CryptoProvider` is used if it has installed one. The built-in one is
//! never installed as the default and enables no rustls feature, so the program's own use of rustls
//! is unaffected.

use std::sync::Arc;

use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_rustls::TlsConnector;

use crate::BoxError;

pub(super) fn connector() -> Result<TlsConnector, BoxError> {
    let cryptography = match CryptoProvider::get_default() {
        Some(installed) => installed.clone(),
        None => Arc::new(own_cryptography()?),
    };
    let builder =
        ClientConfig::builder_with_provider(cryptography).with_safe_default_protocol_versions()?;
    Ok(Arc::new(builder.with_platform_verifier()?.with_no_client_auth()).into())
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn own_cryptography() -> Result<CryptoProvider, BoxError> {
    if !graviola::util::is_cpu_supported() {
        let advice = "the program has to install a rustls provider, such as aws-lc-rs";
        return Err(format!("this processor is too old for the built-in TLS: {advice}").into());
    }
    Ok(rustls_graviola::default_provider())
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn own_cryptography() -> Result<CryptoProvider, BoxError> {
    Ok(rustls::crypto::aws_lc_rs::default_provider())
}

//! The HTTP clients, which are made on first use.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use reqwest::{Client, Url};
use rustls::crypto::CryptoProvider;
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use super::access::is_loopback;
use super::failure::{Failure, root_cause};
use crate::{BoxError, ModelErrorKind};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// One client for each kind of address, since a clone of a `Provider` may be given another.
#[derive(Default)]
pub(super) struct Clients([[OnceLock<Client>; 2]; 2]);

impl Clients {
    pub(super) fn get(&self, url: &Url) -> Result<&Client, Failure> {
        let (is_local, is_https) = (is_loopback(url), url.scheme() == "https");
        let slot = &self.0[usize::from(is_local)][usize::from(is_https)];
        if let Some(client) = slot.get() {
            return Ok(client);
        }
        let unusable = |error: BoxError| {
            Failure::new(
                ModelErrorKind::Config,
                format!("cannot set up HTTP: {}", root_cause(&*error)),
            )
        };
        let client = build(is_local, is_https).map_err(unusable)?;
        Ok(slot.get_or_init(|| client))
    }
}

fn build(is_local: bool, is_https: bool) -> Result<Client, BoxError> {
    let builder = Client::builder()
        .tls_backend_preconfigured(tls(is_https)?)
        // A redirect would take keys in headers like `x-api-key` along to another host.
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("embed-skill/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT);
    // A proxy would see the key, which is not encrypted on the way to this machine.
    Ok(if is_local { builder.no_proxy() } else { builder }.build()?)
}

/// The program's own cryptography is used if it has installed one. Ours is never installed, and
/// turns on no feature of rustls, so the program's own use of rustls is as it would be without us.
fn tls(is_https: bool) -> Result<ClientConfig, BoxError> {
    let cryptography = match CryptoProvider::get_default() {
        Some(installed) => installed.clone(),
        None => Arc::new(own_cryptography(is_https)?),
    };
    let builder =
        ClientConfig::builder_with_provider(cryptography).with_safe_default_protocol_versions()?;
    // Reading the system's certificates takes time, and a small container has none.
    let builder = if is_https {
        builder.with_platform_verifier()?
    } else {
        builder.with_root_certificates(RootCertStore::empty())
    };
    Ok(builder.with_no_client_auth())
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
fn own_cryptography(will_be_used: bool) -> Result<CryptoProvider, BoxError> {
    if will_be_used && !graviola::util::is_cpu_supported() {
        let advice = "the program has to install a rustls provider, such as aws-lc-rs";
        return Err(format!("this processor is too old for the built-in TLS: {advice}").into());
    }
    Ok(rustls_graviola::default_provider())
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn own_cryptography(_: bool) -> Result<CryptoProvider, BoxError> {
    Ok(rustls::crypto::aws_lc_rs::default_provider())
}

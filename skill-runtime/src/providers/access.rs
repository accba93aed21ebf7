//! Where a request goes, and with which key.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hyper::Uri;
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, USER_AGENT};
use percent_encoding::percent_decode_str;

use super::http::{is_https, is_loopback};
use super::wire::Format;
use super::{Provider, config_error};
use crate::ModelError;

/// A placeholder, since some local servers require a key and then ignore it.
const NO_KEY: &str = "none";

pub(super) struct Access {
    base_url: Uri,
    pub(super) headers: HeaderMap,
    /// The strings to redact from error messages.
    secrets: Vec<String>,
    variable: Option<&'static str>,
}

impl Access {
    pub(super) fn new(provider: &Provider) -> Result<Self, ModelError> {
        let service = provider.service;
        let base_url = parse(provider.base_url.as_deref().unwrap_or(service.url))?;
        let variable = service.key_variables.first().copied();
        let from_environment = service
            .key_variables
            .iter()
            .filter(|_| is_private(&base_url))
            .filter_map(|name| std::env::var(name).ok());
        let keys = provider.api_key.clone().into_iter().chain(from_environment);
        let key = keys.map(|key| key.trim().to_owned()).find(|key| !key.is_empty());

        let is_hosted = provider.base_url.is_none() && !is_loopback(&base_url);
        if let (Some(variable), None, true) = (variable, &key, is_hosted) {
            return Err(config_error(format!(
                "{} needs a key: set {variable}, or call `api_key`",
                provider.model
            )));
        }
        let headers = headers(provider, key.as_deref(), &base_url)?;
        let login = login_and_server(&base_url).0;
        let in_url =
            login.into_iter().flat_map(login_secrets).chain(base_url.query().map(str::to_owned));
        // Take the last word of each header value, which is the credential in `Bearer …`.
        let in_headers = provider
            .headers
            .iter()
            .filter_map(|(_, value)| value.split_whitespace().last())
            .map(str::to_owned);
        let secrets = key
            .into_iter()
            .chain(in_url)
            .chain(in_headers)
            .filter(|secret| secret.len() > NO_KEY.len())
            .collect();
        Ok(Self { base_url, headers, secrets, variable })
    }

    /// The full URL for `path`, which may have its own query. Any `user:password` is left out.
    pub(super) fn url(&self, path: &str) -> Result<Uri, ModelError> {
        let base = &self.base_url;
        let (path, query) =
            path.rsplit_once('?').map_or((path, None), |(path, query)| (path, Some(query)));
        let queries: Vec<&str> = base.query().into_iter().chain(query).collect();
        let query =
            if queries.is_empty() { String::new() } else { format!("?{}", queries.join("&")) };
        let (scheme, server) = (base.scheme_str().unwrap_or_default(), login_and_server(base).1);
        let url = format!("{scheme}://{server}{}/{path}{query}", base.path().trim_end_matches('/'));
        url.parse()
            .map_err(|_| config_error("the model's name cannot be part of an address".into()))
    }

    /// Advice for the user when the provider rejects the key.
    pub(super) fn key_advice(&self) -> String {
        match self.variable {
            Some(variable) if !is_private(&self.base_url) => {
                format!("call `api_key`: {variable} is not sent over plain HTTP")
            }
            Some(variable) => format!("check {variable}, or call `api_key`"),
            None => "call `api_key`".to_owned(),
        }
    }

    /// Redacts the key and the other secrets from `text`. Servers echo them in their errors.
    pub(super) fn redact(&self, text: &str) -> String {
        self.secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }
}

fn headers(provider: &Provider, key: Option<&str>, url: &Uri) -> Result<HeaderMap, ModelError> {
    let mut headers = HeaderMap::new();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    headers.insert(
        USER_AGENT,
        HeaderValue::from_static(concat!("embed-skill/", env!("CARGO_PKG_VERSION"))),
    );
    let mut set = |name: &str, value: &str| {
        let invalid = |what: &str| {
            config_error(format!(
                "the header {name:?} cannot be sent: \
                 its {what} has a character that HTTP does not allow"
            ))
        };
        let mut value = HeaderValue::from_str(value.trim()).map_err(|_| invalid("value"))?;
        value.set_sensitive(true);
        headers.insert(HeaderName::try_from(name).map_err(|_| invalid("name"))?, value);
        Ok(())
    };
    match provider.service.format {
        Format::Anthropic => {
            set("anthropic-version", "2023-06-01")?;
            set("x-api-key", key.unwrap_or(NO_KEY))?;
        }
        Format::Gemini => set("x-goog-api-key", key.unwrap_or(NO_KEY))?,
        Format::Ollama if key.is_none() => {}
        _ => set(AUTHORIZATION.as_str(), &format!("Bearer {}", key.unwrap_or(NO_KEY)))?,
    }
    if let (Some(login), _) = login_and_server(url) {
        set(AUTHORIZATION.as_str(), &format!("Basic {}", basic_credential(login)))?;
    }
    provider.headers.iter().try_for_each(|(name, value)| set(name, value))?;
    Ok(headers)
}

/// The form in which a URL's `user:password` is sent.
fn basic_credential(login: &str) -> String {
    let missing_colon = (!login.contains(':')).then_some(b':');
    BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(login).chain(missing_colon)))
}

/// Each form in which a server may echo a login's secret: the password, or else the user name.
fn login_secrets(login: &str) -> [String; 3] {
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let secret = if password.is_empty() { user } else { password };
    [basic_credential(login), secret.into(), percent_decode_str(secret).decode_utf8_lossy().into()]
}

fn parse(base_url: &str) -> Result<Uri, ModelError> {
    let url = base_url
        .trim()
        .parse()
        .ok()
        .filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")));
    url.ok_or_else(|| {
        config_error("the base URL must look like `http://127.0.0.1:8080/v1/`".into())
    })
}

/// The `user:password` in `url`, and the `host:port`.
fn login_and_server(url: &Uri) -> (Option<&str>, &str) {
    let authority = url.authority().map_or("", |authority| authority.as_str());
    authority.rsplit_once('@').map_or((None, authority), |(login, server)| (Some(login), server))
}

/// Whether traffic to `url` is encrypted, or stays on this machine.
fn is_private(url: &Uri) -> bool {
    is_https(url) || is_loopback(url)
}

#[cfg(test)]
mod tests {
    use super::{is_private, parse};

    #[test]
    fn a_key_from_the_environment_never_crosses_a_network_in_the_clear() {
        let private = |url| parse(url).is_ok_and(|url| is_private(&url));
        assert!(
            ["https://example.com", "http://localhost:1", "http://127.0.0.2", "http://[::1]:1"]
                .into_iter()
                .all(private)
        );
        assert!(
            !["http://example.com", "http://192.0.2.1", "http://localhost.example.com"]
                .into_iter()
                .any(private)
        );
    }
}

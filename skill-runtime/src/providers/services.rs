//! The services that a model's name can stand for.

use super::wire::Format::{self, Anthropic, Chat, Gemini, Ollama, Responses};

#[derive(Debug)]
pub(super) struct Service {
    /// What is written before `::`.
    pub(super) prefix: &'static str,
    pub(super) format: Format,
    pub(super) url: &'static str,
    /// The environment variables that may hold its key.
    pub(super) key_variables: &'static [&'static str],
}

#[rustfmt::skip]
static SERVICES: &[Service] = &[
    row("openai", Chat, "https://api.openai.com/v1/", &["OPENAI_API_KEY"]),
    row("openai_resp", Responses, "https://api.openai.com/v1/", &["OPENAI_API_KEY"]),
    row("anthropic", Anthropic, "https://api.anthropic.com/v1/", &["ANTHROPIC_API_KEY"]),
    row(
        "gemini",
        Gemini,
        "https://generativelanguage.googleapis.com/v1beta/",
        &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    ),
    row("ollama", Ollama, "http://localhost:11434/", &[]),
    row("aihubmix", Chat, "https://aihubmix.com/v1/", &["AIHUBMIX_API_KEY"]),
    row("aliyun", Chat, "https://dashscope.aliyuncs.com/compatible-mode/v1/", &["ALIYUN_API_KEY"]),
    row("api_route", Chat, "https://global.api-route.com/v1/", &["API_ROUTE_API_KEY"]),
    row("atlascloud", Chat, "https://api.atlascloud.ai/v1/", &["ATLASCLOUD_API_KEY"]),
    row("baidu", Chat, "https://qianfan.baidubce.com/v2/", &["BAIDU_API_KEY"]),
    row(
        "baidu-coding-anthropic",
        Anthropic,
        "https://qianfan.baidubce.com/anthropic/coding/",
        &["BAIDU_API_KEY"],
    ),
    row("baidu-coding-openai", Chat, "https://qianfan.baidubce.com/v2/coding/", &["BAIDU_API_KEY"]),
    row("bigmodel", Chat, "https://open.bigmodel.cn/api/paas/v4/", &["BIGMODEL_API_KEY"]),
    row("cloudgpu", Chat, "https://cloudgpu.app/v1/", &["CLOUDGPU_API_KEY"]),
    row("cohere", Chat, "https://api.cohere.ai/compatibility/v1/", &["COHERE_API_KEY"]),
    row("deepseek", Chat, "https://api.deepseek.com/v1/", &["DEEPSEEK_API_KEY"]),
    row("fireworks", Chat, "https://api.fireworks.ai/inference/v1/", &["FIREWORKS_API_KEY"]),
    row("github_copilot", Chat, "https://models.github.ai/inference/", &["GITHUB_TOKEN"]),
    row("groq", Chat, "https://api.groq.com/openai/v1/", &["GROQ_API_KEY"]),
    row("heabsy", Chat, "https://api.heabsy.com/v1/", &["HEABSY_API_KEY"]),
    row("kimi", Chat, "https://api.moonshot.ai/v1/", &["KIMI_API_KEY"]),
    row("mimo", Chat, "https://api.mimo.com/openai/v1/", &["MIMO_API_KEY"]),
    row("minimax", Anthropic, "https://api.minimax.io/anthropic/v1/", &["MINIMAX_API_KEY"]),
    row("mistral", Chat, "https://api.mistral.ai/v1/", &["MISTRAL_API_KEY"]),
    row("moonshot", Chat, "https://api.moonshot.cn/v1/", &["MOONSHOT_API_KEY"]),
    row("nebius", Chat, "https://api.studio.nebius.ai/v1/", &["NEBIUS_API_KEY"]),
    row("ollama_cloud", Ollama, "https://ollama.com/", &["OLLAMA_API_KEY"]),
    row("omlx", Chat, "http://127.0.0.1:8000/v1/", &["OMLX_API_KEY"]),
    row(
        "open_router",
        Chat,
        "https://openrouter.ai/api/v1/",
        &["OPEN_ROUTER_API_KEY", "OPENROUTER_API_KEY"],
    ),
    row("opencode_go", Chat, "https://opencode.ai/zen/go/v1/", &["OPENCODE_GO_API_KEY"]),
    row(
        "qwen_cloud",
        Chat,
        "https://dashscope-intl.aliyuncs.com/compatible-mode/v1/",
        &["QWEN_CLOUD_API_KEY"],
    ),
    row("requesty", Chat, "https://router.requesty.ai/v1/", &["REQUESTY_API_KEY"]),
    row("runcrate", Chat, "https://api.runcrate.ai/v1/", &["RUNCRATE_API_KEY"]),
    row("together", Chat, "https://api.together.xyz/v1/", &["TOGETHER_API_KEY"]),
    row("xai", Chat, "https://api.x.ai/v1/", &["XAI_API_KEY"]),
    row("zai", Chat, "https://api.z.ai/api/paas/v4/", &["ZAI_API_KEY"]),
    row("zai_coding", Chat, "https://api.z.ai/api/coding/paas/v4/", &["ZAI_API_KEY"]),
];

/// Prefixes of model names that identify a service, each with that service's prefix.
const FAMILIES: [(&str, &str); 13] = [
    ("accounts/fireworks/", "fireworks"),
    ("chatgpt", "openai"),
    ("claude", "anthropic"),
    ("codex", "openai"),
    ("command", "cohere"),
    ("deepseek-", "deepseek"),
    ("gemini", "gemini"),
    ("glm", "zai"),
    ("grok", "xai"),
    ("kimi-", "kimi"),
    ("mimo-", "mimo"),
    ("minimax-", "minimax"),
    ("moonshot-", "moonshot"),
];

const fn row(
    prefix: &'static str,
    format: Format,
    url: &'static str,
    key_variables: &'static [&'static str],
) -> Service {
    Service { prefix, format, url, key_variables }
}

impl Service {
    /// The service and the model that `name` stands for: `service::model`, or a well-known model.
    pub(super) fn identify(name: &str) -> Option<(&'static Self, &str)> {
        let (prefix, model) = name.split_once("::").or_else(|| Some((prefix_of(name)?, name)))?;
        SERVICES
            .iter()
            .find(|service| service.prefix == prefix && !model.is_empty())
            .map(|service| (service, model))
    }

    pub(super) fn prefixes() -> impl Iterator<Item = &'static str> {
        SERVICES.iter().map(|service| service.prefix)
    }

    /// The provider name under which reasoning is stored. A coding plan, such as `zai_coding`, uses
    /// the name of its company, `zai`.
    pub(super) fn family(&self) -> &'static str {
        self.prefix
            .split_once("coding")
            .map_or(self.prefix, |(company, _)| company.trim_end_matches(['-', '_']))
    }
}

fn prefix_of(model: &str) -> Option<&'static str> {
    let lower = model.to_ascii_lowercase();
    match gpt_version(model) {
        Some(version) if version >= 5 || model.contains("codex") || model.contains("-pro") => {
            Some("openai_resp")
        }
        _ if is_reasoning_gpt(model)
            || (model.starts_with("gpt") && !model.starts_with("gpt-oss")) =>
        {
            Some("openai")
        }
        _ => FAMILIES.iter().find(|(start, _)| lower.starts_with(start)).map(|(_, prefix)| *prefix),
    }
}

fn gpt_version(model: &str) -> Option<u32> {
    // Azure writes GPT-3.5 as `gpt-35`.
    model
        .strip_prefix("gpt-")?
        .split(|c: char| !c.is_ascii_digit())
        .next()?
        .parse()
        .ok()
        .filter(|version| *version != 35)
}

/// Whether this is one of OpenAI's reasoning models: `o3`, `gpt-5` and later.
pub(super) fn is_reasoning_gpt(model: &str) -> bool {
    matches!(model.as_bytes(), [b'o', b'1'..=b'9', ..])
        || gpt_version(model).is_some_and(|version| version >= 5)
}

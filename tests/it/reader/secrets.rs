//! Every token here is made by the test, so that no scanner takes this file for a leak.

use embed_skill::{LeftOutReason, Loader, Skill};

use crate::support::tree::{Tree, skill_md};
use crate::support::{assert_contains, assert_refused, codes, paths, random_bytes, token};

const BEGIN: &str = concat!("-----BEGIN ", "PRIVATE KEY-----");
const END: &str = concat!("-----END ", "PRIVATE KEY-----");

fn private_key() -> String {
    format!("{BEGIN}\nMII{}\n{}\n{END}\n", token(1), token(2))
}

/// Fills in `@TOKEN`, `@BEGIN` and `@END`.
fn filled(text: &str) -> String {
    text.replace("@TOKEN", &token(3)).replace("@BEGIN", BEGIN).replace("@END", END)
}

#[track_caller]
fn assert_left_out(path: &str, contents: impl AsRef<[u8]>) {
    let tree = Tree::demo();
    let skill =
        Skill::from_directory(tree.write(format!("demo/{path}"), contents).path("demo")).unwrap();
    assert_eq!(paths(&skill), ["SKILL.md"], "{path}");
    assert_eq!(codes(skill.warnings()), ["skipped-secret"], "{path}");
    let reports = Loader::new().check(tree.path("demo")).unwrap();
    assert_eq!(reports[0].left_out()[0].reason, LeftOutReason::Secret, "{path}");
}

fn is_kept(path: &str, contents: impl Into<Vec<u8>>) -> bool {
    Skill::builder("demo", "d").resource(path, contents).build().unwrap().has_resource(path)
}

#[test]
fn credential_files_and_their_backups_are_left_out_by_name() {
    let names = ".env|.env.local|a/.ENV.production|prod.env|.netrc|.ssh/config|.aws/credentials|.kube/config|\
        .azure/msal_token_cache.json|id_ed25519|tls.key|tls.key.1|prod.env.bak|.env~|#.netrc#|.env copy|\
        .env copy 2|.env (1)|.env - Copy|Copy of .env|.env.txt|..env.swp|id_rsa (2)|.netrc_old|\
        terraform.tfstate|terraform.tfstate.1700000000.backup|prod copy.tfstate|.vault-token|.dev.vars|\
        cookies.txt|cookies (1).txt|.secrets/a|.keys/a|playwright/.auth/user.json|storage_state.json";
    names.split('|').for_each(|path| assert_left_out(path, "x"));
}

#[test]
fn config_files_that_contain_secrets_are_left_out() {
    let files = [
        ("credentials.json", r#"{"installed":{"client_id":"1","client_secret":"@TOKEN"}}"#),
        ("credentials (1).json", r#"{"password": "hunter2"}"#),
        ("data/calendar.json", "{\r\n  \"refresh_token\": \"1//@TOKEN\"\r\n}"),
        ("config.json.bak", r#"{"apiKey": "@TOKEN"}"#),
        ("mcp.json", r#"{"headers": {"Authorization": "Bearer @TOKEN"}}"#),
        ("args.json", r#"["--login", "ghp_@TOKEN"]"#),
        (".docker/config.json", r#"{"auths": {"r": {"auth": "@TOKEN=="}}}"#),
        ("SA.JSON", r#"{"private_key": "@BEGIN\nMIIcut-short"}"#),
        ("cluster", "users:\n- user:\n    token: @TOKEN # mine\n"),
        ("values.yaml", "db:\n  password: 'Tr0ub4dor&3'\n"),
        ("django.ini", "SECRET_KEY = k9!w3z%r7(m2x^c8v_b5n#t1q@h6"),
        ("folded.yml", "api_key: >-\n  @TOKEN\n"),
        ("pod.yaml", "env:\n- name: API_TOKEN\n  value: @TOKEN\n"),
        ("app.toml", "url = \"postgres://app:@TOKEN@db/main\""),
        (".streamlit/secrets.toml", "weather = \"@TOKEN\""),
        ("rclone.conf", "[s3]\nsecret_access_key = @TOKEN\n"),
        ("vars", "export STRIPE_KEY=@TOKEN\n"),
        ("settings.xml", "<server><password>@TOKEN</password></server>"),
        (".npmrc", "//r/:_authToken=1"),
        (".npmrc.bak", "//r/:_authToken=@TOKEN"),
        (".env.example", "API_KEY=@TOKEN"),
        ("api_key.txt", "@TOKEN\n"),
        ("openai.txt", "sk-proj-@TOKEN"),
        ("sheet.csv", "user,key\r\nme,my-ghp_@TOKEN\r\n"),
        ("run.ipynb", r#"{"output": "Logged in with\nhf_@TOKEN\n"}"#),
        ("jar", "# Netscape HTTP Cookie File\n"),
        ("site.json", r#"{"swagger": true, "api_key": "@TOKEN"}"#),
        ("api.yaml", "swagger: '2.0'\nx-gateway:\n  api_key: @TOKEN"),
        ("spec.yaml", "openapi: 3.1.0\nexample: ghp_@TOKEN"),
        ("db.ini", "db_pass = Summer2024"),
        ("compose.yml", "RABBITMQ_DEFAULT_PASS: Xk9mQ2vLp7wZ"),
        ("gradle.properties", "storepass=Xk9mQ2vLp7wZ"),
        ("host.yaml", "swagger: '2.0'\nhost: api.example.com\napi_key: @TOKEN"),
        ("colour.log", "\x1b[32mghp_@TOKEN\x1b[0m"),
        ("access.log", "GET /?h=Bearer%20sk-@TOKEN"),
        ("hook.txt", "https://hooks.slack.com/services/T0123ABCD/B0456EFGH/@TOKEN"),
        ("auth.json", r#"{"cookies": [{"name": "SID", "value": "@TOKEN"}], "origins": []}"#),
        ("site.har", r#"{"name": "Authorization", "value": "Bearer @TOKEN"}"#),
    ];
    for (path, text) in files {
        assert_left_out(path, filled(text));
    }
    assert_left_out("large.log", "a line\n".repeat(200_000) + &filled("ghp_@TOKEN"));
    let utf_16 = filled("\u{feff}token = @TOKEN\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    assert_left_out("app.ini", utf_16);
}

#[test]
fn a_private_key_is_a_secret_under_any_name() {
    for path in ["id_ed25519_example.com", "tls.pem.orig", "notes.md", "logo.png"] {
        assert_left_out(path, private_key());
    }
    assert_left_out("client.py", format!("KEY = {:?}", private_key()));
    assert_left_out("deploy", filled("\u{feff}@BEGIN\r\ncut short"));
    assert_left_out("deploy", filled("@BEGIN\rcut short"));
    assert_left_out("tls.der", [&[0x30, 0x2e, 2, 1, 0][..], &random_bytes(1, 43)].concat());
}

#[test]
fn templates_placeholders_schemas_and_pages_are_kept() {
    let files = [
        (".env.example", "API_KEY=\nNAME=@TOKEN\nDB_PASSWORD=Summer2024!"),
        (".env-setup.md", "# How to set up"),
        ("credentials.example.json", r#"{"client_secret": "YOUR_CLIENT_SECRET"}"#),
        (
            "credentials.json",
            r#"{"client_id": "@TOKEN", "client_secret": "<fill in>", "token": null}"#,
        ),
        (
            "secrets.yaml",
            "token: ${GITHUB_TOKEN}\npassword:\n  fromFile: /run/db\napi_key: '{{ vault.key }}'",
        ),
        ("token.json", r#"{"properties": {"access_token": {"type": "string"}}}"#),
        ("api.yaml", "openapi: 3.1.0\nexample:\n  access_token: @TOKEN"),
        (
            "compose.yml",
            "POSTGRES_PASSWORD: postgres\nURL: postgres://user:password@db\nsecret: prod-db-credentials-2024",
        ),
        (
            "page.json",
            r#"{"nextPageToken": "@TOKEN", "key": "@TOKEN", "public_key": "@TOKEN", "sha": "@TOKEN"}"#,
        ),
        (
            "de.json",
            r#"{"password": "Passwort vergessen?", "token": "color.background.primary500"}"#,
        ),
        (
            "app.ini",
            "token = ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\napi_key = abc123def456ghi789jkl012",
        ),
        (".npmrc", "//r/:_authToken=${NPM_TOKEN}\nalways-auth=true"),
        ("run", "#!/bin/sh\nTOKEN=@TOKEN"),
        ("locales/de/credentials.json", r#"{"password": "Kennwort", "pwd": "Mot-de-passe:"}"#),
        (
            "secrets.yml",
            "on: push\npermissions:\n  id-token: write\nsecrets: inherit\ntoken: ${{ secrets.GH_PAT }}",
        ),
        (
            "scene.json",
            r#"{"renderPass": "GBuffer01", "bypass": "Stage2Only", "compass": "NNW-340deg"}"#,
        ),
        (
            "min.json",
            r#"{"password":"","userName":"jDoe42","pwd":null,"lastLogin":"2027-01-04T10:00Z"}"#,
        ),
        ("db.conf", "url=Host=db;Password=postgres;Port=5432;SslMode=Off"),
        (
            "recipes/cookies/oat.txt",
            "ASIAPACIFICSOUTHEAST AKIAIOSFODNN7EXAMPLE AKIAYOURACCESSKEYIDX",
        ),
        ("protein.fasta", "AKIALVGNPNSGKTTLFNQLTGSRQRVGNWAGVTVERKEGQFSTTDHQVTLVDLPGTYSL"),
        ("names.txt", "ASIA-PACIFIC-FY2024Q3-FORECAST sk-ecdsa-sha2-nistp256@openssh.com"),
        ("built.txt", "locale-sk-@TOKEN.js linux-pypi-@TOKEN"),
        ("cors.json", r#"{"origins": ["*"], "httpOnly": true, "value": "on"}"#),
        ("id_rsa.pub", "ssh-rsa @TOKEN"),
        ("signing.key", "-----BEGIN PUBLIC KEY-----\n@TOKEN"),
        ("ca.pem", "-----BEGIN CERTIFICATE-----\n@TOKEN@TOKEN"),
        ("key.example.pem", "@BEGIN\n<your key>\n@END"),
        ("key.example.pem", "@BEGIN\r<your key>\r@END"),
        ("guide.rst", "@BEGIN\nMII@TOKEN@TOKEN...\n@END"),
        ("assets/pitch.key", "PK\x03\x04\x14\0"),
        ("old.key/Index.zip", "PK\x03\x04\x14\0"),
    ];
    for (path, text) in files {
        assert!(is_kept(path, filled(text)), "{path}");
    }
}

#[test]
fn random_tokens_of_every_usual_alphabet_are_recognised() {
    let hex = "0123456789abcdef";
    let base_36 = "0123456789abcdefghijklmnopqrstuvwxyz";
    let base_64 = format!("{base_36}ABCDEFGHIJKLMNOPQRSTUVWXYZ-_");
    for (alphabet, length) in [(hex, 32), (base_36, 32), (&base_64, 24), (&base_64, 40)] {
        let missed = Vec::from_iter(
            (0..500)
                .map(|seed| draw(alphabet, length, seed))
                .filter(|token| is_kept("a.yaml", format!("token: \"{token}\""))),
        );
        assert!(missed.len() <= 2, "{missed:?}");
    }
}

#[test]
fn the_shortest_token_is_found_at_any_offset() {
    let id = format!("AKIA{}", draw("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16, 1));
    for offset in 0..25 {
        assert!(!is_kept("a.txt", " ".repeat(offset) + &id), "{offset}");
        assert!(is_kept("a.txt", " ".repeat(offset) + &id[..19]), "{offset}");
    }
}

fn draw(alphabet: &str, length: usize, seed: u64) -> String {
    let pick = |byte: &u8| char::from(alphabet.as_bytes()[usize::from(*byte) % alphabet.len()]);
    random_bytes(seed, length).iter().map(pick).collect()
}

#[test]
fn generated_passwords_and_aws_key_ids_are_recognised() {
    let letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let printable = String::from_iter('!'..='~');
    let assert_found = |path: &str, contents: &dyn Fn(u64) -> String| {
        let missed = Vec::from_iter((0..1000).map(contents).filter(|text| is_kept(path, &**text)));
        assert!(missed.len() <= 20, "{}: {missed:#?}", missed.len());
    };
    for alphabet in [letters, &format!("{letters}!@#$%^&*"), &printable] {
        for length in [12, 16, 24] {
            let password = |seed| draw(alphabet, length, seed);
            assert_found("a.json", &|seed| {
                serde_json::json!({ "password": password(seed) }).to_string()
            });
            assert_found("a.ini", &|seed| {
                format!("password = {}\n", password(seed).replace(['"', '\'', '`'], "x"))
            });
        }
    }
    assert_found("a.csv", &|seed| {
        format!("AKIA{},x", draw("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16, seed))
    });
}

#[test]
fn references_and_labels_are_not_passwords() {
    let values = "$DB_PASSWORD ${DB_PWD} $env:DbPassword %DB_PWD_2% <db-password> {{dbPassword}} *dbPassword \
        !secret /run/secrets/db_pwd_1 ./Keys/dbPassword.txt ~/.pgpass_v2 auth.login.passwordLabel \
        op://Vault/Db1/pw ENC[AES256_GCM,data:Tr7oMw==] $(cat_/run/Pw1) YourStrong@Passw0rd ******** \
        Zugangsschluessel ^1.7.1-rc.2 /tmp/tmpX7kQ2b ^(?=.*[A-Z])(?=.*[0-9]).{8,}$ varchar(255) \
        Wachtwoord Salasana: Hasło contraseña RequiredWhenEnabled os.environ['DB_PWD'] $2b$12$@TOKEN";
    for value in values.split(' ').map(filled) {
        assert!(is_kept("a.json", serde_json::json!({ "password": value }).to_string()), "{value}");
        assert!(is_kept("a.yaml", format!("password: {value}\n")), "{value}");
    }
}

#[test]
fn a_known_token_in_prose_or_code_is_an_error_unless_accepted() {
    let utf_16 =
        filled("\u{feff}$a = 'ghp_@TOKEN'").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let after_guesses = filled(&("api_key = '@TOKEN'\n".repeat(20) + "ghp_@TOKEN"));
    for (path, contents) in [
        ("a.md", filled("Use ghp_@TOKEN.").into_bytes()),
        ("a.ps1", utf_16),
        ("a.py", after_guesses.into()),
    ] {
        let tree = Tree::demo();
        let folder = tree.write(format!("demo/{path}"), contents).path("demo");
        assert!(Skill::from_directory(&folder).unwrap().has_resource(path));
        assert!(!Loader::new().check(&folder).unwrap()[0].passed(), "{path}");
        assert_refused(Loader::new().check_tokens().load(&folder), "possible-secret");
        for loader in [Loader::new().lenient(), Loader::new().allow("possible-secret")] {
            let report = loader.check(&folder).unwrap().remove(0);
            assert!(report.passed() && codes(report.diagnostics()).contains(&"possible-secret"));
            assert_eq!(
                loader.check_tokens().load(&folder).unwrap().warnings()[0].code(),
                "possible-secret"
            );
        }
    }
}

#[test]
fn a_secret_file_that_include_names_is_no_error() {
    let tree = Tree::demo();
    tree.write("demo/test.pem", private_key()).write("demo/a.csv", filled("ghp_@TOKEN"));
    let loader = Loader::new().include(["test.pem", "a.csv", "*.md"]).check_tokens();
    assert_eq!(loader.load(tree.path("demo")).unwrap().resources().len(), 3);
    tree.write("demo/a.md", filled("ghp_@TOKEN"));
    assert_refused(loader.load(tree.path("demo")), "possible-secret");
}

#[test]
fn a_token_in_prose_or_code_is_reported_and_is_never_shown() {
    let tree = Tree::new();
    tree.write("demo/SKILL.md", skill_md("demo") + &filled("Use ghp_@TOKEN, [see](gone.md).\n"))
        .write("demo/run.py", filled("import os\napi_key = \"@TOKEN\"\n"))
        .write(
            "demo/fine.md",
            "`sk-learn-is-a-library-for-models`, `API_KEY=sk-or-v1-project1-key`, `token=YOUR_ACCESS_TOKEN_GOES_HERE`\n\
             `\"password\": schema.StringAttribute{`, `token = cfg.HTTPSrvTLSCfgFn()`, `secret: schema.StringAttribute`",
        );
    assert_eq!(Skill::from_directory(tree.path("demo")).unwrap().resources().len(), 3);

    let report = Loader::new().check(tree.path("demo")).unwrap().remove(0);
    assert_eq!(codes(report.diagnostics()), ["possible-secret", "broken-link", "possible-secret"]);
    assert_contains(&report.diagnostics()[2], "run.py:2:12");
    assert!(!format!("{report:?}").contains(&token(3)[..8]));
    for diagnostic in report.diagnostics() {
        assert!(!diagnostic.to_string().contains(&token(3)[..8]), "{diagnostic}");
    }
}

#[test]
fn no_message_quotes_a_token() {
    let with_field = |line: &str| skill_md("demo").replacen("\n", &format!("\n{line}\n"), 1);
    for (path, text, code) in [
        ("SKILL.md", with_field("ghp_@TOKEN: 1"), "unknown-field"),
        ("SKILL.md", with_field("ghp_@TOKEN: 1\nghp_@TOKEN: 2"), "invalid-yaml"),
        ("SKILL.md", skill_md("demo") + "[a](x/ghp_@TOKEN/a.md)", "broken-link"),
        ("a.md", "../ghp_@TOKEN/a.md".into(), "skipped-link"),
    ] {
        let tree = Tree::new();
        tree.skill("demo").write(format!("demo/{path}"), filled(&text));
        let report = Loader::new().check(tree.path("demo")).unwrap().remove(0);
        assert!(codes(report.diagnostics()).contains(&code), "{report:?}");
        assert!(!format!("{report:?}").contains(&token(3)[..8]), "{report:?}");
    }
}

//! Hints about missing dependencies, where the script's own error would not explain the cause.

use super::interpreter::{Interpreter, UV, has_inline_dependencies};
use super::{ScriptExit, ScriptOutput};
use crate::Resource;

pub(super) fn for_failure(
    output: &ScriptOutput,
    script: &Resource,
    interpreter: &Interpreter,
) -> Option<String> {
    let says = |words: &[&str]| words.iter().any(|words| output.stderr.contains(words));
    let hint = if output.exit == ScriptExit::Code(0) {
        return None;
    } else if says(&["Cannot find module", "Cannot find package"]) {
        "A skill's `node_modules` is left out when it is loaded or embedded. The user must install \
         the package where Node finds it, or the program must name `node_modules` in `include`."
    } else if says(&["ModuleNotFoundError"])
        && has_inline_dependencies(script)
        && interpreter.program != UV
    {
        "The script declares its dependencies inline. \
         `uv` would fetch them, but it is not installed."
    } else {
        return None;
    };
    Some(hint.to_owned())
}

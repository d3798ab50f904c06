//! Command lines in LLVM's manner: a long flag may have one dash, and a switch may have `=true` or `=false`.

use std::ffi::OsString;
use std::io::Write;

use clap::{ArgAction, Command, FromArgMatches};

pub(crate) fn parse<T: FromArgMatches>(
    command: Command,
    args: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<T, clap::Error> {
    let name = command.get_name().to_owned();
    let mut command = command.bin_name(name).no_binary_name(true).args_override_self(true);
    command.build();
    let mut rewritten: Vec<OsString> = Vec::new();
    let mut args = args.into_iter().map(Into::<OsString>::into);
    while let Some(arg) = args.next() {
        if arg == "--" {
            rewritten.extend([arg].into_iter().chain(args));
            break;
        }
        let text = arg.to_str().and_then(|text| text.strip_prefix("--").or(text.strip_prefix('-'))).unwrap_or("");
        let (name, value) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
        let is_named = |flag: &&clap::Arg| flag.get_long_and_visible_aliases().is_some_and(|all| all.contains(&name));
        let Some(flag) = command.get_arguments().find(is_named) else {
            rewritten.push(arg);
            continue;
        };
        let long = OsString::from(format!("--{name}"));
        match (flag.get_action(), value) {
            (ArgAction::SetTrue, Some("true" | "1")) => rewritten.push(long),
            (ArgAction::SetTrue, Some("false" | "0")) => rewritten.retain(|earlier| *earlier != long),
            (_, Some(_)) => rewritten.push(format!("--{text}").into()),
            (action, None) => {
                rewritten.push(long);
                rewritten.extend(action.takes_values().then(|| args.next()).flatten());
            }
        }
    }
    T::from_arg_matches(&command.try_get_matches_from(rewritten)?)
}

/// Prints a refusal or the help, and gives the exit status.
pub(crate) fn report(error: &clap::Error, stdout: &mut dyn Write, stderr: &mut dyn Write) -> u8 {
    let _ = if error.use_stderr() { write!(stderr, "{error}") } else { write!(stdout, "{error}") };
    if error.use_stderr() { 2 } else { 0 }
}

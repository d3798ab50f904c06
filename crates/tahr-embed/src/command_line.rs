//! Finds a dependency's archive from the arguments of the running compiler.

use std::path::{Path, PathBuf};

/// Replaces each `@file` by the file's lines. Cargo uses one when the command grows too long.
pub(crate) fn expand_argument_files(arguments: impl IntoIterator<Item = String>) -> Result<Vec<String>, String> {
    let mut expanded = Vec::new();
    for argument in arguments {
        match argument.strip_prefix('@') {
            Some(path) => {
                let text = std::fs::read_to_string(path)
                    .map_err(|error| format!("cannot read the argument file {path}: {error}"))?;
                expanded.extend(text.lines().map(String::from));
            }
            None => expanded.push(argument),
        }
    }
    Ok(expanded)
}

/// Where the archive of the crate `name` must be, or `None` if this run makes no machine code.
///
/// Cargo does not pipeline past a static library, so a real build names the finished `.rlib`.
pub(crate) fn archive_path(arguments: &[String], name: &str) -> Result<Option<PathBuf>, String> {
    let rlib = option_values(arguments, "--extern").find_map(|value| {
        let (key, path) = value.split_once('=')?;
        // Modifiers come first, as in `priv:name=path`.
        (key.rsplit(':').next() == Some(name) && path.ends_with(".rlib")).then_some(path)
    });
    let links = option_values(arguments, "--emit")
        .flat_map(|kinds| kinds.split(','))
        .any(|kind| kind.split('=').next() == Some("link"));
    match rlib {
        Some(rlib) => Ok(Some(Path::new(rlib).with_extension("a"))),
        None if links => Err(format!(
            "the compiler was given no `.rlib` of `{name}`, which must be a direct dependency \
             with `crate-type = [\"rlib\", \"staticlib\"]`"
        )),
        None => Ok(None),
    }
}

/// The values of every `option value` and `option=value`.
fn option_values<'a>(arguments: &'a [String], option: &'a str) -> impl Iterator<Item = &'a str> {
    arguments.iter().enumerate().filter_map(move |(index, argument)| match argument.strip_prefix(option)? {
        "" => arguments.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(command: &str) -> Result<Option<PathBuf>, String> {
        let arguments: Vec<_> = command.split(' ').map(String::from).collect();
        archive_path(&arguments, "rt")
    }

    #[test]
    fn archive_lies_beside_the_rlib() {
        for command in [
            "rustc --emit=dep-info,metadata,link --extern rt=/a=b/librt-1.rlib",
            "rustc --extern art=/libart.rlib --extern=priv:rt=/a=b/librt-1.rlib",
            "rustc --extern rt=/a=b/librt-1.rmeta --extern rt=/a=b/librt-1.rlib",
        ] {
            assert_eq!(find(command), Ok(Some("/a=b/librt-1.a".into())), "{command}");
        }
    }

    #[test]
    fn absent_without_code_generation() {
        assert_eq!(find("rustc --emit=dep-info,metadata --extern rt=/librt.rmeta"), Ok(None));
        assert_eq!(find("rustdoc --extern rt=/librt.rmeta"), Ok(None));
        assert_eq!(find("rust-analyzer-proc-macro-srv"), Ok(None));
    }

    #[test]
    fn never_absent_in_a_real_build() {
        assert!(find("rustc --emit=metadata,link --extern rt=/librt.rmeta").is_err());
        assert!(find("rustc --emit link=out --extern other=/libother.rlib").is_err());
    }

    #[test]
    fn argument_files_are_read_line_by_line() {
        let path = std::env::temp_dir().join(format!("tahr-embed-{}", std::process::id()));
        std::fs::write(&path, "--extern\r\nrt=/a b/librt.rlib\n").unwrap();
        let arguments = ["rustc".to_owned(), format!("@{}", path.display())];
        let expanded = expand_argument_files(arguments.clone());
        std::fs::remove_file(&path).unwrap();
        assert_eq!(expanded.unwrap(), ["rustc", "--extern", "rt=/a b/librt.rlib"]);
        assert!(expand_argument_files(arguments).is_err());
    }
}

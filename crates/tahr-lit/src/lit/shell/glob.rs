//! Expands `*` and `?` in file names.

use std::path::{Path, PathBuf};

use super::syntax::Word;

/// The sorted absolute paths that the word matches, or else the word itself.
pub(super) fn expand(word: &Word, folder: &Path) -> Vec<String> {
    let mut paths = if word.is_glob { vec![folder.to_owned()] } else { Vec::new() };
    for component in Path::new(&word.text).components() {
        let pattern = component.as_os_str().to_string_lossy();
        paths = paths.iter().flat_map(|path| children(path, &pattern)).collect();
    }
    let mut words: Vec<_> = paths.iter().filter(|path| path.exists()).map(|path| path.display().to_string()).collect();
    words.sort();
    if words.is_empty() { vec![word.text.clone()] } else { words }
}

fn children(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    if !pattern.contains(['*', '?']) {
        return vec![folder.join(pattern)];
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| matches(pattern, &entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}

fn matches(pattern: &str, name: &str) -> bool {
    if name.starts_with('.') && !pattern.starts_with('.') {
        return false;
    }
    let name: Vec<char> = name.chars().collect();
    // The lengths of the name's prefixes that the pattern so far can match, in rising order.
    let mut ends = vec![0];
    for wanted in pattern.chars() {
        ends = match (wanted, ends.first()) {
            ('*', Some(&first)) => (first..=name.len()).collect(),
            _ => {
                let fits = |&&end: &&usize| name.get(end).is_some_and(|&c| wanted == '?' || wanted == c);
                ends.iter().filter(fits).map(|end| end + 1).collect()
            }
        };
    }
    ends.last() == Some(&name.len())
}

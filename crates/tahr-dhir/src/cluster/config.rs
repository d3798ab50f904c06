//! Reading `system_config.json`.

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use tahr_ir::{Diagnostic, Location, Result};

use super::places::places;
use super::{Cluster, MOST_NODES, Node, is_cost};

struct Config<'a> {
    root: Value,
    places: FxHashMap<Vec<String>, Location>,
    file: &'a str,
}

impl Config<'_> {
    fn error(&self, path: &[&str], message: impl Display) -> Diagnostic {
        let key: Vec<_> = path.iter().map(ToString::to_string).collect();
        let nearest = (1..=key.len()).rev().find_map(|length| self.places.get(&key[..length]));
        let place = nearest.copied().unwrap_or(Location::file(self.file, 1, 1));
        Diagnostic::error(place, format_args!("'{}' {message}", path.join(".")))
    }

    fn optional<'a, T>(&'a self, path: &[&str], what: &str, read: fn(&'a Value) -> Option<T>) -> Result<Option<T>> {
        let Some(value) = path.iter().try_fold(&self.root, |value, key| value.get(key)) else { return Ok(None) };
        read(value).map(Some).ok_or_else(|| self.error(path, format_args!("must be {what}, not {value}")))
    }

    fn required<'a, T>(&'a self, path: &[&str], what: &str, read: fn(&'a Value) -> Option<T>) -> Result<T> {
        self.optional(path, what, read)?.ok_or_else(|| self.error(path, format_args!("is missing; it must be {what}")))
    }

    fn node(&self, id: &str) -> Result<Node> {
        self.required(&["nodes", id], "an object", Value::as_object)?;
        let cost = |value: &Value| value.as_f64().filter(|&cost| is_cost(cost));
        let plain = Node::plain(id.into());
        Ok(Node {
            arch: self
                .optional(&["nodes", id, "cpu_arch"], "a string", Value::as_str)?
                .map_or(plain.arch, String::from),
            cost: self.optional(&["nodes", id, "cost"], "a number above 0", cost)?.unwrap_or(plain.cost),
            gpus: self.optional(&["nodes", id, "gpus"], "a list", Value::as_array)?.map_or(0, Vec::len),
            id: plain.id,
        })
    }
}

impl Cluster {
    /// Reads the text of a `system_config.json`. Keys that are not known are ignored.
    ///
    /// # Errors
    /// With the key that is wrong, and its place in `file`.
    pub fn parse(text: &str, file: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let root = serde_json::from_str(text).map_err(|error| {
            let (place, message) =
                (Location::file(file, error.line() as u32, error.column().max(1) as u32), error.to_string());
            Diagnostic::error(
                place,
                format_args!("this is not JSON: {}", message.split(" at line ").next().unwrap_or("")),
            )
        })?;
        let config = Config { root, places: places(text, file)?, file };
        config.required(&["cluster"], "an object", Value::as_object)?;
        let names = |value: &Value| value.as_array().filter(|ids| (1..=MOST_NODES).contains(&ids.len())).cloned();
        let ids = config.required(&["cluster", "node_ids"], &format!("a list of 1 to {MOST_NODES} names"), names)?;
        let described = config.required(&["nodes"], "an object", Value::as_object)?;
        let (mut cluster, mut seen) = (Self::new(Vec::new()), FxHashSet::default());
        for (rank, id) in ids.iter().enumerate() {
            let wrong = |message: String| config.error(&["cluster", "node_ids", &rank.to_string()], message);
            let id = id.as_str().ok_or_else(|| wrong(format!("must be a string, not {id}")))?;
            if !described.contains_key(id) {
                return Err(wrong(format!("names the unknown node '{id}', which 'nodes' does not describe")));
            } else if !seen.insert(id) {
                return Err(wrong(format!("repeats the node '{id}'")));
            }
            cluster.nodes.push(config.node(id)?);
        }
        if let Some(unlisted) = described.keys().find(|id| !seen.contains(id.as_str())) {
            return Err(config.error(&["nodes", unlisted], "is an unknown node: 'cluster.node_ids' does not list it"));
        }
        let (path, listed) = (["cluster", "world_size"], ids.len() as u64);
        if let Some(size) = config.optional(&path, "a count", Value::as_u64)?.filter(|&size| size != listed) {
            return Err(config.error(&path, format_args!("is {size}, but 'cluster.node_ids' lists {listed}")));
        }
        for (key, cost) in [("message_cost", &mut cluster.message_cost), ("byte_cost", &mut cluster.byte_cost)] {
            let read = |value: &Value| value.as_f64().filter(|&cost| cost >= 0.0);
            *cost = config.optional(&["cluster", key], "a number that is not negative", read)?.unwrap_or(*cost);
        }
        Ok(cluster)
    }
}

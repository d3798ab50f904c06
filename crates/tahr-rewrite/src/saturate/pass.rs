//! `--saturate`.

use std::io::Read;
use std::sync::{Mutex, PoisonError};

use tahr_ir::algebra::RuleSet;
use tahr_ir::{Diagnostic, DialectDef, Result, suggestion};

use super::{Rules, Saturation};
use crate::{Job, OptionDef, PassDef};

/// Applies the dialects' rules, and those of a file.
pub static SATURATE: PassDef = PassDef::new("saturate", "Finds cheaper forms of pure ops by equality saturation", run)
    .options(&[
        OptionDef::text("rules", "", "A file of further rules"),
        OptionDef::text("dialects", "all", "Whose own rules apply: all, none, or names with commas between them"),
        OptionDef::integer("max-nodes", "10000", "The most nodes in the e-graph of one window"),
        OptionDef::integer("max-iterations", "16", "The most rounds of matching in one window"),
        OptionDef::integer("max-steps", "-1", "The most steps in the whole run, but for costly ops; -1 for no limit"),
    ]);

const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_NODES: usize = 1_000_000;
const MAX_ITERATIONS: usize = 1000;

fn run(job: &mut Job) -> Result {
    let mut rules = built_in(job)?;
    let path = job.text("rules");
    if !path.is_empty() {
        let text = read(path).map_err(|why| error(job, format!("cannot read the rules in '{path}': {why}")))?;
        rules.add(job.context, &RuleSet::new(path, &text))?;
    }
    let limit = |name: &str, most: usize| {
        let limit = usize::try_from(job.integer(name)).ok().filter(|&limit| limit <= most);
        limit.ok_or_else(|| error(job, format!("the option '{name}' of 'saturate' must be from 0 to {most}")))
    };
    let (max_nodes, max_iterations) = (limit("max-nodes", MAX_NODES)?, limit("max-iterations", MAX_ITERATIONS)?);
    let max_steps = job.integer("max-steps").try_into().ok();
    Saturation { rules, max_nodes, max_iterations, max_steps }.run(job);
    Ok(())
}

fn error(job: &Job, message: String) -> Diagnostic {
    Diagnostic::error(job.root.location(job.ir), message)
}

fn read(path: &str) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    if std::fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(std::io::Error::other(format!(
            "it is larger than {} MiB, which is the limit",
            MAX_FILE_BYTES >> 20
        )));
    }
    Ok(tahr_ir::decode(bytes))
}

fn chosen_dialects(job: &Job) -> Result<Vec<&'static DialectDef>> {
    let find = |name: &str| {
        let hint = || suggestion(name, job.context.dialects().map(DialectDef::name));
        job.context.dialect(name).ok_or_else(|| error(job, format!("there is no dialect '{name}'{}", hint())))
    };
    match job.text("dialects") {
        "all" => Ok(job.context.dialects().collect()),
        "none" => Ok(Vec::new()),
        names => names.split(',').map(find).collect(),
    }
}

/// The rules of the chosen dialects. They are read once, since the pass may run on thousands of functions.
fn built_in(job: &Job) -> Result<Rules> {
    /// The addresses of the registered dialects, and of the chosen ones.
    type Key = [Vec<usize>; 2];
    static KNOWN: Mutex<Vec<(Key, Rules)>> = Mutex::new(Vec::new());
    let (dialects, address) = (chosen_dialects(job)?, |dialect: &DialectDef| std::ptr::from_ref(dialect).addr());
    let key = [job.context.dialects().map(address).collect(), dialects.iter().copied().map(address).collect()];
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, rules)) = known.iter().find(|entry| entry.0 == key) {
        return Ok(rules.clone());
    }
    let rules = Rules::of_dialects(job.context, dialects)?;
    known.push((key, rules.clone()));
    Ok(rules)
}

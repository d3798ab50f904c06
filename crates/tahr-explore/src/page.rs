//! The steps of a page, and its HTML.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::{Value, json};
use tahr_ir::{Diagnostic, Diagnostics, Location, Module};
use tahr_rewrite::{PassDef, PassManager, Pipeline, Report};

use crate::diff::Differ;
use crate::lines::{Lines, Pool, shorten};

/// A source text, and the steps that its program has gone through so far.
pub struct Page {
    source: Vec<String>,
    pool: Pool,
    differ: Differ,
    /// The JSON of each step.
    steps: Vec<String>,
    /// The last step that showed new IR, and its lines.
    latest: Option<(usize, Lines)>,
}

impl Page {
    /// A page with no steps. `file` is the name that the program's locations have for `source`.
    pub fn new(file: &str, source: &str) -> Self {
        let source = source.lines().map(|line| shorten(line).into()).collect();
        Self { source, pool: Pool::new(file), differ: Differ::default(), steps: Vec::new(), latest: None }
    }

    /// Adds the program as it was read, with the parser's warnings.
    pub fn add_input(&mut self, module: &Module) {
        let step = json!({ "title": "input", "summary": "The program as it was read" });
        self.add_module(step, module, &module.warnings);
    }

    /// Runs one of the passes that [`Pipeline::split`] gives, and adds the program that it leaves, or else its errors.
    pub fn run_pass(
        &mut self,
        manager: &PassManager,
        pass: &PassDef,
        single: &Pipeline,
        module: &mut Module,
        report: &mut Report,
    ) -> Result<(), Diagnostics> {
        let spent = |report: &Report| -> Duration {
            report.timings.iter().filter(|entry| entry.0 == pass.name()).map(|entry| entry.1).sum()
        };
        let (earlier_time, earlier_remarks) = (spent(report), report.remarks.len());
        let result = manager.run(single, module, report);
        let step = json!({
            "title": pass.name(),
            "summary": pass.summary(),
            "pipeline": single.to_string(),
            "seconds": (spent(report) - earlier_time).as_secs_f64(),
        });
        let remarks = &report.remarks[earlier_remarks..];
        match &result {
            Ok(()) => self.add_module(step, module, remarks),
            Err(errors) => self.add_step(step, "failure", None, &[&errors.0, remarks].concat()),
        }
        result
    }

    /// Adds what a back end wrote, with the location of the op that each line came from.
    pub fn add_listing(
        &mut self,
        title: &str,
        summary: &str,
        text: &str,
        origins: &[Option<Location>],
        time: Duration,
    ) {
        let lines = self.pool.add_text(text, origins.iter().copied());
        let step = json!({ "title": title, "summary": summary, "seconds": time.as_secs_f64() });
        self.add_step(step, "listing", Some(&lines), &[]);
    }

    /// Adds a step that failed and was no pass, such as a back end.
    pub fn add_failure(&mut self, title: &str, errors: &Diagnostics) {
        self.add_step(json!({ "title": title, "summary": "This step failed" }), "failure", None, &errors.0);
    }

    fn add_module(&mut self, mut step: Value, module: &Module, messages: &[Diagnostic]) {
        let mut counts = BTreeMap::<&str, u32>::new();
        for name in module.root.walk(&module.ir).skip(1).map(|op| op.name(&module.ir)) {
            *counts.entry(name.split_once('.').map_or(name, |parts| parts.0)).or_default() += 1;
        }
        step["counts"] = counts.into_iter().map(|(dialect, count)| json!([dialect, count])).collect();
        let lines = self.pool.add_module(module);
        if let Some((position, before)) = &self.latest {
            step["base"] = json!(position);
            if *before == lines {
                return self.add_step(step, "unchanged", None, messages);
            }
            step["hunks"] = json!(self.differ.hunks(&self.pool.texts, &before.texts, &lines.texts));
        }
        self.add_step(step, "ir", Some(&lines), messages);
        self.latest = Some((self.steps.len() - 1, lines));
    }

    fn add_step(&mut self, mut step: Value, kind: &str, lines: Option<&Lines>, messages: &[Diagnostic]) {
        step["kind"] = kind.into();
        if let Some(lines) = lines {
            (step["texts"], step["origins"]) = (json!(lines.texts), json!(lines.origins));
        }
        // A function that was inlined in several places would else say the same for each.
        let mut seen = rustc_hash::FxHashSet::default();
        let messages = messages.iter().filter(|message| seen.insert(message.to_string()));
        let parts = messages.flat_map(|message| std::iter::once(message).chain(message.notes()));
        let message = |part: &Diagnostic| {
            let origin = self.pool.origin(part.location());
            json!({ "severity": part.severity().to_string(), "origin": origin, "text": shorten(part.message()) })
        };
        step["messages"] = parts.map(message).collect();
        self.steps.push(step.to_string());
    }

    /// The page. It loads nothing from elsewhere.
    pub fn to_html(&self) -> String {
        let Pool { file, texts, origins, .. } = &self.pool;
        let texts: Vec<&str> = texts.iter().map(|text| &**text).collect();
        let data = format!(
            r#"{{"file":{},"source":{},"texts":{},"origins":{},"steps":[{}]}}"#,
            json!(file),
            json!(self.source),
            json!(texts),
            json!(origins),
            self.steps.join(",")
        );
        // With no `<`, nothing in the data can end its element or start a comment. It goes in last, so that no marker
        // is looked for in it.
        include_str!("../web/page.html")
            .replacen("/* page.css */", include_str!("../web/page.css"), 1)
            .replacen("/* page.js */", include_str!("../web/page.js"), 1)
            .replacen("\"data goes here\"", &data.replace('<', "\\u003c"), 1)
    }
}

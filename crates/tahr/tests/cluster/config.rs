//! Faults in `system_config.json`.

use crate::common::{in_project, tahr};

#[test]
fn a_fault_names_its_key_and_line() {
    let good = std::fs::read_to_string(in_project("examples/dhir/system_config.json")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("c.json").display().to_string();
    let run = |text: String| {
        std::fs::write(&file, text).unwrap();
        tahr(&["run", "--system-config", &file], "func.func @main() { return }")
    };
    for (old, new, expected) in [
        ("\"node2\"]", "\"node9\"]", "2:64: error: 'cluster.node_ids.2' names the unknown node 'node9'"),
        ("\"node2\"]", "\"node0\"]", "2:64: error: 'cluster.node_ids.2' repeats the node 'node0'"),
        (", \"node2\"]", "]", "6:5: error: 'nodes.node2' is an unknown node"),
        ("\"node1\": {", "\"node0\": {", "5:5: error: 'nodes.node0' is given twice"),
        ("0.5", "0", "6:38: error: 'nodes.node2.cost' must be a number above 0, not 0"),
        ("0.5", "-2", "6:38: error: 'nodes.node2.cost' must be a number above 0, not -2"),
        ("0.5", "\"low\"", "6:38: error: 'nodes.node2.cost' must be a number above 0, not \"low\""),
        (
            "\"world_size\": 3",
            "\"world_size\": 4",
            "2:16: error: 'cluster.world_size' is 4, but 'cluster.node_ids' lists 3",
        ),
        ("\"node_ids\"", "\"ids\"", "2:3: error: 'cluster.node_ids' is missing"),
        ("0.5,", "0.5", "6:50: error: this is not JSON: expected `,` or `}`"),
    ] {
        let message = run(good.replacen(old, new, 1)).failed(1);
        assert!(message.contains(&format!("c.json:{expected}")), "{message}");
    }
    run(format!("\u{feff}{}", good.replacen('{', "{ \"a \\\" [note\": [{}, [], 1],", 1).replace('\n', "\r\n"))).ok();
}

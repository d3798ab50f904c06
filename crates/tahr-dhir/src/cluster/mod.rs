//! The nodes, and how a module records them.

mod config;
mod places;

use tahr_dialects::dlti::{Entry, Key, TargetDeviceSpec};
use tahr_ir::{Attr, Ir, Op, Result, Type, ensure};

use crate::dialect::Task;

pub(crate) const DEVICES: &str = "avial.target_devices";
const MESSAGE_COST: &str = "dhir.message_cost";
const BYTE_COST: &str = "dhir.byte_cost";

/// Time and memory are linear in the number of nodes, so a slip of the finger must not make it huge.
pub(crate) const MOST_NODES: usize = 1 << 16;

/// The machines that a program runs on. Costs are times, in units of one op on a node of cost 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cluster {
    /// In rank order. There is at least one.
    pub nodes: Vec<Node>,
    /// The cost of an exchange, however small.
    pub message_cost: f64,
    /// The cost of sending one byte.
    pub byte_cost: f64,
}

/// One rank.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Its name.
    pub id: String,
    /// Its CPU's architecture, which is only recorded.
    pub arch: String,
    /// Its time for a unit of work.
    pub cost: f64,
    /// How many GPUs it has.
    pub gpus: usize,
}

impl Node {
    fn plain(id: String) -> Self {
        Self { id, arch: std::env::consts::ARCH.into(), cost: 1.0, gpus: 0 }
    }
}

/// A module records a node's cost as an `f32`.
fn is_cost(cost: f64) -> bool {
    cost > 0.0 && (cost as f32).is_normal()
}

fn number(attr: Attr) -> Option<f64> {
    attr.as_float().map(|float| float.to_f64()).or_else(|| Some(attr.as_i64()? as f64))
}

impl Cluster {
    /// The default costs are those of 2 µs and 5 GB/s, beside a node that does five ops in a nanosecond.
    fn new(nodes: Vec<Node>) -> Self {
        Self { nodes, message_cost: 10_000.0, byte_cost: 1.0 }
    }

    /// Writes it into the attributes of a module.
    pub fn record(&self, ir: &mut Ir, module: Op) {
        let spec = |node: &Node| {
            let entries = [
                ("type", Attr::string("node")),
                ("arch", Attr::string(&*node.arch)),
                ("cost", Attr::float(Type::f32(), node.cost)),
                ("node_id", Attr::string(&*node.id)),
                ("gpu_count", Attr::integer(Type::i32(), node.gpus)),
            ];
            Attr::custom(TargetDeviceSpec(entries.map(|(key, value)| Entry { key: Key::Name(key), value }).into()))
        };
        ir.set_attr(module, DEVICES, Some(Attr::array(self.nodes.iter().map(spec))));
        let usual = Self::new(Vec::new());
        for (name, cost, usual) in
            [(MESSAGE_COST, self.message_cost, usual.message_cost), (BYTE_COST, self.byte_cost, usual.byte_cost)]
        {
            ir.set_attr(module, name, (cost != usual).then(|| Attr::float(Type::f64(), cost)));
        }
    }

    /// The cluster that a module records; or else as many equal nodes as its tasks name.
    ///
    /// # Errors
    /// If the record is malformed, or a task names a node that it lacks.
    pub fn of(ir: &Ir, module: Op) -> Result<Self> {
        let placed = module.walk(ir).filter_map(|op| Some((op.cast::<Task>(ir)?.target(ir)?, op)));
        let last = placed.max_by_key(|task| task.0);
        let Some(devices) = module.attr(ir, DEVICES) else {
            let ranks = 0..=last.map_or(0, |task| task.0);
            return Ok(Self::new(ranks.map(|rank| Node::plain(format!("node{rank}"))).collect()));
        };
        let node = |(rank, spec): (usize, &Attr)| {
            let entries = &spec.downcast::<TargetDeviceSpec>()?.0;
            let get = |key| entries.iter().find(|entry| entry.key == Key::Name(key)).map(|entry| entry.value);
            let plain = Node::plain(format!("node{rank}"));
            Some(Node {
                id: get("node_id").and_then(Attr::as_str).map_or(plain.id, String::from),
                arch: get("arch").and_then(Attr::as_str).map_or(plain.arch, String::from),
                cost: get("cost").map_or(Some(1.0), number).filter(|&cost| is_cost(cost))?,
                gpus: get("gpu_count").map_or(Some(0), |count| count.as_i64()?.try_into().ok())?,
            })
        };
        let nodes: Option<Vec<_>> = devices.as_array().and_then(|specs| specs.iter().enumerate().map(node).collect());
        let mut cluster = Self::new(nodes.unwrap_or_default());
        let count = cluster.nodes.len();
        ensure!(
            count > 0,
            module,
            ir,
            "needs '{DEVICES}' to list a #dlti.target_device_spec for each node, with a cost above 0"
        );
        if let Some((node, task)) = last {
            ensure!(node < count, task, ir, "runs on node {node}, but the cluster's last node is {}", count - 1);
        }
        for (name, cost) in [(MESSAGE_COST, &mut cluster.message_cost), (BYTE_COST, &mut cluster.byte_cost)] {
            *cost = module.attr(ir, name).map_or(*cost, |given| number(given).unwrap_or(f64::NAN));
            ensure!(cost.is_finite() && *cost >= 0.0, module, ir, "needs '{name}' to be a number that is not negative");
        }
        Ok(cluster)
    }

    /// The units of work that all nodes together do in a unit of time.
    pub(crate) fn speed(&self) -> f64 {
        self.nodes.iter().map(|node| 1.0 / node.cost).sum()
    }
}

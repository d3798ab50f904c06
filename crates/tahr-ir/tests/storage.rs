//! The arena's lists and orders, against a plain model.

use tahr_ir::{
    Block, Builder, Context, Dominance, DominatorTree, InsertPoint, Location, Mapping, Module, Op, OpDef, OpState,
    Type, Value,
};

fn make(b: &mut Builder, operands: &[Value]) -> Op {
    let mut state = OpState::new(OpDef::unregistered("x.op"), b.location);
    state.operands.extend_from_slice(operands);
    state.result_types.push(Type::i32());
    b.build(state)
}

fn parse(text: &str) -> Module {
    let mut context = Context::new();
    context.allow_unregistered = true;
    Module::parse(&context, text, "test.mlir").unwrap()
}

/// Gives a number below its argument.
fn random_numbers() -> impl FnMut(usize) -> usize {
    let mut state = 1u64;
    move |limit| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1);
        (state >> 33) as usize % limit
    }
}

#[test]
fn random_edits_keep_order_and_uses() {
    let mut module = Module::new(Location::unknown());
    let (block, ir) = (module.body(), &mut module.ir);
    let mut below = random_numbers();
    let mut model = vec![make(&mut Builder::new(ir, InsertPoint::End(block), Location::unknown()), &[])];
    for _ in 0..6000 {
        // Most insertions go to one place, which uses up the gaps between sequence numbers.
        let (place, other) =
            (if below(4) == 0 { below(model.len()) } else { model.len().min(8) - 1 }, below(model.len()));
        let (op, value) = (model[place], model[other].result(ir));
        match below(8) {
            0 if place != other => {
                ir.replace(op, &[value]);
                model.remove(place);
            }
            1 => ir.set_operands(op, &vec![value; below(4)]),
            _ => model.insert(place, make(&mut Builder::before(ir, op), &[value, value])),
        }
    }
    assert_eq!(block.ops(ir).collect::<Vec<_>>(), model);
    assert!(model.windows(2).all(|pair| pair[0].is_before(ir, pair[1]) && !pair[1].is_before(ir, pair[0])));
    let mut uses = 0;
    for result in model.iter().map(|op| op.result(ir)) {
        assert!(result.uses(ir).all(|usage| usage.user.operand(ir, usage.position) == result));
        uses += result.uses(ir).count();
    }
    assert_eq!(uses, model.iter().map(|op| op.operands(ir).len()).sum::<usize>());
}

const DIAMOND_WITH_LOOP: &str = r#""x.region"() ({
  %top = "x.br"()[^left, ^right] : () -> i32
^left:
  %left = "x.br"(%top)[^join] : (i32) -> i32
^join(%a: i32):
  "x.br"(%a)[^right, ^exit] : (i32) -> ()
^right:
  "x.br"()[^join] : () -> ()
^exit:
  "x.end"() ({ "x.inner"(%top) : (i32) -> () }) : () -> ()
}) : () -> ()"#;

#[test]
fn dominance_sees_through_joins_and_regions() {
    let module = parse(DIAMOND_WITH_LOOP);
    let (ir, mut dominance) = (&module.ir, Dominance::default());
    let [_, outer, top, left, join, .., inner] = module.root.walk(ir).collect::<Vec<_>>()[..] else { panic!() };
    let blocks: Vec<_> = outer.regions(ir)[0].blocks(ir).collect();
    let parents: Vec<_> = blocks.iter().map(|&block| dominance.tree(ir, outer.regions(ir)[0]).parent(block)).collect();
    assert_eq!(parents, [None, Some(blocks[0]), Some(blocks[0]), Some(blocks[0]), Some(blocks[2])]);
    assert!(dominance.value_dominates(ir, top.result(ir), inner));
    assert!(!dominance.value_dominates(ir, left.result(ir), join));
    assert!(!dominance.value_dominates(ir, top.result(ir), top));
}

#[test]
fn random_branches_keep_predecessors_and_dominators() {
    let mut below = random_numbers();
    for count in (2..14).cycle().take(300) {
        let mut block = |number| {
            let targets: Vec<_> = (0..=below(3)).map(|_| format!("^b{}", 1 + below(count - 1))).collect();
            format!("^b{number}: \"x.br\"()[{}] : () -> ()\n", targets.join(", "))
        };
        let mut module =
            parse(&format!("\"x.f\"() ({{{}}}) : () -> ()", (0..count).map(&mut block).collect::<String>()));
        let region = module.body().first(&module.ir).unwrap().regions(&module.ir)[0];
        let (blocks, ir) = (region.blocks(&module.ir).collect::<Vec<_>>(), &mut module.ir);
        for _ in 0..count {
            let branch = blocks[below(count)].last(ir).unwrap();
            ir.set_successor(branch, below(branch.successors(ir).len()), blocks[1 + below(count - 1)]);
        }
        ir.erase(blocks[1].last(ir).unwrap());

        let tree = DominatorTree::new(ir, region);
        for &avoided in &blocks {
            let edges_from = |&from: &Block| from.successors(ir).iter().filter(|&&to| to == avoided).map(move |_| from);
            let mut sources: Vec<_> = avoided.predecessors(ir).collect();
            sources.sort_by_key(|source| blocks.iter().position(|block| block == source));
            assert_eq!(sources, blocks.iter().flat_map(edges_from).collect::<Vec<_>>());

            let (mut reached, mut pending) = (Vec::new(), vec![blocks[0]]);
            while let Some(block) = pending.pop() {
                if block != avoided && !reached.contains(&block) {
                    reached.push(block);
                    pending.extend(block.successors(ir));
                }
            }
            blocks.iter().for_each(|&block| assert_eq!(tree.dominates(avoided, block), !reached.contains(&block)));
        }
    }
}

#[test]
fn copies_print_as_their_originals() {
    let mut module = parse(DIAMOND_WITH_LOOP);
    let (text, original) = (module.to_string(), module.body().first(&module.ir).unwrap());
    Builder::before(&mut module.ir, original).copy(original, &mut Mapping::default());
    module.ir.erase(original);
    assert_eq!(module.to_string(), text);
    module.compact();
    assert_eq!((module.to_string(), module.ir.op_capacity()), (text, 8));
}

//! Finding out what started this process, and joining its other ranks.

use std::env;

use super::mpi::World;
use crate::stdio::Stream;

const OPEN_MPI: &[&str] = &["libmpi.so.40", "libmpi_abi.so.1", "libmpi.40.dylib"];
const MPICH: &[&str] = &["libmpi.so.12", "libmpich.so.12", "libmpi_abi.so.1", "libmpi.12.dylib"];

/// The variables in which a kind of launcher gives the rank and the size, and the libraries that go with it.
const LAUNCHERS: [(&str, &str, &[&str]); 3] = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", OPEN_MPI),
    ("PMI_RANK", "PMI_SIZE", MPICH),
    ("PMIX_RANK", "SLURM_STEP_NUM_TASKS", OPEN_MPI),
];

fn number(variable: &str) -> Option<usize> {
    env::var(variable).ok()?.parse().ok()
}

/// The rank that an MPI launcher has given this process, if one has started it.
pub fn launcher_rank() -> Option<usize> {
    LAUNCHERS.iter().find_map(|launcher| number(launcher.0))
}

/// Ends the process, and with it the job: a launcher stops all ranks when one leaves without finalising.
pub(super) fn fail(message: &str) -> ! {
    Stream::Output.flush();
    Stream::Error.write(format!("error: {message}\n"));
    // SAFETY: `_exit` runs no handlers, which MPI's threads could race with.
    unsafe { libc::_exit(1) }
}

/// The ranks of the job, or `None` if no launcher has started it.
pub(super) fn join(nodes: usize) -> Option<World> {
    let &(_, size, usual) = LAUNCHERS.iter().find(|launcher| number(launcher.0).or(number(launcher.1)).is_some())?;
    if !cfg!(feature = "mpi") {
        fail("an MPI launcher has started this program, but Tahr was built without its feature 'mpi'");
    }
    let chosen = env::var("TAHR_MPI_LIBRARY").ok();
    let names = chosen.as_deref().map_or_else(|| usual.to_vec(), |name| vec![name]);
    let world = World::join(&names).unwrap_or_else(|why| {
        fail(&format!("cannot load an MPI library: {why}\nInstall the launcher's, or name it in TAHR_MPI_LIBRARY."))
    });
    if let Some(size) = number(size).filter(|&size| size != world.size) {
        fail(&format!(
            "the launcher has started {size} ranks, but {} sees {}, so it belongs to another MPI; name the launcher's \
             library in TAHR_MPI_LIBRARY",
            world.library, world.size
        ));
    }
    if world.size != nodes {
        if world.rank == 0 {
            let size = world.size;
            Stream::Error.write(format!(
                "error: the number of ranks is {size}, but the system configuration has a world_size of {nodes}; \
                 start the program with -np {nodes}\n"
            ));
        }
        world.leave();
        std::process::exit(1);
    }
    Some(world)
}

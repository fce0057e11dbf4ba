//! The simulator as users meet it: Rust kernels, through the launcher. Each check has kernels that
//! it must report, and near neighbours that it must let pass.

mod barriers;
mod bounds;
mod counters;
mod libdevice;
mod limits;
mod loading;
mod manual;
mod never_written;
mod races;
mod subject;

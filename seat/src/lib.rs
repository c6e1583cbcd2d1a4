pub mod ghost;
pub mod model;

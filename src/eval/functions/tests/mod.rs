mod coverage;
mod limits;
mod partial;
mod table;

mod coverage;
mod limits;
mod origins;
mod partial;
mod table;

"""What every kind of table shares: the roles of its columns, its dates and the order of its rows."""

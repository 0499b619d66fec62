"""A profile of each cluster over all of a table's columns.

`columns` reads a table, `measures` describes each column by cluster, `traits` says what sets a cluster apart, `layout`
puts it all in rows and cells, and `html` and `result` give the forms that users get.
"""

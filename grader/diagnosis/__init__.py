"""Works out, from public cases alone, what is wrong with an answer and where."""

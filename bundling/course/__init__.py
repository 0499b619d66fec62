"""The course: the articles cut into chapters, with a contents page and links from each chapter to the next."""

serve(markLinks);

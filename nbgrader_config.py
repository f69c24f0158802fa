c = get_config()

c.CourseDirectory.source_directory = "solutions"
c.CourseDirectory.release_directory = "labs"

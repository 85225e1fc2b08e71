"""The live panel and a writer's detail."""

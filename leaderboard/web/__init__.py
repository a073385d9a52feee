"""The web server: its routes, its Gradio application and its process."""

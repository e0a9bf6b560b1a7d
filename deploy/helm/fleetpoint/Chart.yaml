apiVersion: v2
name: fleetpoint
description: HotSpot's VMThread for a whole fleet of JVMs
type: application
version: 0.1.0
appVersion: 0.1.0

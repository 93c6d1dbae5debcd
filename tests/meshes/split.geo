// The block as two wedge15 or six tet10: gmsh -3 split.geo -setnumber wedges 1|0 -o wedges|tets.FORMAT
Point(1) = {0, 0, 0};
Extrude {1, 0, 0} { Point{1}; Layers{1}; }
Extrude {0, 2, 0} { Curve{1}; Layers{1}; }
If (wedges)
  Extrude {0, 0, 3} { Surface{5}; Layers{1}; Recombine; }
Else
  Extrude {0, 0, 3} { Surface{5}; Layers{1}; }
EndIf
Physical Surface("base") = {5};
Physical Volume("block") = {1};
Mesh.ElementOrder = 2;
Mesh.SecondOrderIncomplete = 1;
